// What the popup and the welcome page share.
import { element } from "./dom";
import { verdictIcon } from "./finding-view";
import { LABELS, type Verdict } from "./verdict";

export const byId = <T extends HTMLElement = HTMLButtonElement>(id: string) => document.getElementById(id) as T;

export const verdictLabel = (verdict: Verdict): HTMLElement =>
  element("span", { class: `verdict ${verdict}` }, verdictIcon(verdict), LABELS[verdict]);

export async function pickShortcut(): Promise<string> {
  return (await chrome.commands.getAll()).find(({ name }) => name === "pick")?.shortcut ?? "";
}
