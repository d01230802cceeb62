// The words under the stage: what the view found, what to look for, and how far to trust it.
import { element } from "../shared/dom";
import type { Table, ViewState } from "./examination";

export function findings({ layer, notes }: ViewState): HTMLElement[] {
  const legend = layer.legend.map(({ label, colour }) => {
    const swatch = element("i");
    swatch.style.color = colour;
    return element("span", {}, swatch, label);
  });
  const sentences = (caution: boolean) =>
    notes
      .filter((note) => note.caution === caution)
      .map(({ text }) => text)
      .join(" ");
  return [
    element("p", { class: "legend" }, ...legend),
    element("p", { class: "caution" }, ...[sentences(true)].filter(Boolean)),
    element("p", {}, ...[sentences(false)].filter(Boolean)),
  ];
}

export function guidance({ view, tables }: ViewState): HTMLElement[] {
  const words = element(
    "div",
    {},
    element("p", {}, `${view.look_for} ${view.innocent}`),
    element("p", {}, element("strong", {}, "In tests on other images: "), view.record),
  );
  return [words, ...tables.map(table)];
}

function table({ title, rows }: Table): HTMLElement {
  const row = (steps: number[]) => element("tr", {}, ...steps.map((step) => element("td", {}, String(step))));
  return element("table", {}, element("caption", {}, title), ...rows.map(({ steps }) => row(steps)));
}
