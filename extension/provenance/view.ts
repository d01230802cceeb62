// A file's provenance for the panel: the state of its credentials, its signed history, and what a generator wrote.
import rules from "../../forensics/rules/credentials.json";
import { element } from "../shared/dom";
import type { Finding } from "../shared/verdict";
import type { Provenance, Step } from "./record";

export function provenanceView({ provenance }: Finding): HTMLElement {
  return element("section", { class: "provenance" }, ...(provenance ? sections(provenance) : NOT_READ()));
}

const NOT_READ = () => [
  element("h3", {}, "Provenance not read"),
  element("p", {}, "Only the original file carries it, and this picture came from the screen."),
];

function sections({ c2pa, note, history, says_ai, signed_origin, generator, prompt, settings }: Provenance) {
  const shown: HTMLElement[] = [
    element("h3", {}, rules.states[c2pa].title),
    element("p", {}, note ?? rules.states[c2pa].note),
  ];
  if (history.length) shown.push(element("ol", { "aria-label": "History, oldest first" }, ...history.map(step)));
  if (prompt || settings || (says_ai && !signed_origin)) {
    const fields = Object.entries({ Tool: generator ?? "Not named", Prompt: prompt, Settings: settings });
    const terms = fields.flatMap(([name, text]) => (text ? [element("dt", {}, name), element("dd", {}, text)] : []));
    shown.push(
      element("h3", {}, "The file says that AI made it"),
      element("p", {}, "Anyone can write or remove this, so it never decides alone."),
      element("dl", {}, ...terms),
    );
  }
  return shown;
}

function step({ signer, time, tool, actions, thumbnails, trusted }: Step): HTMLElement {
  const when = time && new Date(time).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
  return element(
    "li",
    {},
    element("strong", {}, actions.join(", ") || "signed"),
    element("div", {}, `${signer ?? "Unnamed signer"}${trusted ? "" : " (not verified)"}`),
    element("small", {}, [tool, when ?? "no signing time"].filter(Boolean).join(" · ")),
    ...thumbnails.map((src) => element("img", { src, alt: "An ingredient of this step" })),
  );
}
