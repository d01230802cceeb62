// A finding as the user reads it: the verdict, its reason, and the score between the thresholds.
import { element, icon } from "./dom";
import { type Finding, LABELS, type Verdict } from "./verdict";

const CIRCLE = "M12 2a10 10 0 1 0 0 20 10 10 0 0 0 0-20z";
// A shape for each state, so that none is told by colour alone.
const ICONS = {
  likely_real: `${CIRCLE}M7.5 12.5l3 3 6-7`,
  cant_tell: `${CIRCLE}M9.2 9.3a2.9 2.9 0 1 1 4.3 2.6c-.9.5-1.5 1-1.5 2M12 17v.1`,
  likely_ai: "M10 4l2.2 6.3 6.3 2.2-6.3 2.2L10 21l-2.2-6.3-6.3-2.2 6.3-2.2zM19 2.5v5M16.5 5h5",
  working: "M12 3a9 9 0 1 1-9 9",
  failed: "M12 3l10 18H2zM12 10v4.5M12 17.7v.1",
};

export const verdictIcon = (verdict: Verdict) => icon(ICONS[verdict]);

export function headline(state: keyof typeof ICONS, title: string, detail: string): HTMLElement[] {
  return [element("h2", { class: `headline ${state}` }, icon(ICONS[state]), title), element("p", {}, detail)];
}

export function findingView(finding: Finding): HTMLElement[] {
  const lines = headline(finding.verdict, LABELS[finding.verdict], finding.reason);
  const { pixelsAlone } = finding;
  if (pixelsAlone.reason !== finding.reason) {
    lines.push(
      element("p", { class: "pixels-alone" }, "The pixels alone: ", element("b", {}, LABELS[pixelsAlone.verdict])),
    );
  }
  // Behind a gate the score decides nothing, and showing it would invite reading a verdict into it.
  return [...lines, Object.assign(scale(finding), { hidden: pixelsAlone.gate !== null })];
}

const outOfHundred = (share: number) => String(Math.round(share * 100));

function scale({ score, thresholds }: Finding): HTMLElement {
  const [lower, upper] = [Math.max(thresholds.likely_real, 0), Math.min(thresholds.likely_ai, 1)];
  const within = (from: number, to: number) => (score - from) / (to - from || 1);
  // The zones are drawn equally wide, so that each has room for its name.
  const zonesAlong =
    score <= lower ? within(0, lower) : score < upper ? 1 + within(lower, upper) : 2 + within(upper, 1);
  const marker = element("div", { class: "marker" }, element("span", {}, `AI score ${outOfHundred(score)}`));
  marker.style.setProperty("--along", `${(zonesAlong / 3) * 100}%`);

  const [low, high] = [outOfHundred(lower), outOfHundred(upper)];
  const zone = (verdict: Verdict, range: string) =>
    element("div", { class: `zone ${verdict}` }, LABELS[verdict], element("small", {}, range));
  return element(
    "div",
    {
      class: "scale",
      role: "meter",
      "aria-label": "AI score",
      "aria-valuemin": "0",
      "aria-valuemax": "1",
      "aria-valuenow": String(score),
      "aria-valuetext": `${outOfHundred(score)} of 100. Likely real up to ${low}, likely AI from ${high}.`,
    },
    zone("likely_real", `0–${low}`),
    zone("cant_tell", `${low}–${high}`),
    zone("likely_ai", `${high}–100`),
    marker,
  );
}
