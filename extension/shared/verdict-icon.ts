import { headline } from "./finding-view";
import type { Verdict } from "./verdict";

/** The shape that the card's headline gives this verdict. */
export const verdictIcon = (verdict: Verdict): Node | string => headline(verdict, "", "")[0]?.firstChild ?? "";
