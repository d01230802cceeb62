// The card on the page.
import { element, icon } from "../shared/dom";
import { findingView, headline } from "../shared/finding-view";
import { hostName } from "../shared/hosts";
import type { Answer, CardState } from "../shared/messages";
import { METHODS } from "../shared/picture";
import { askBackground } from "./background";
import styles from "./card.css";
import { button, Layer } from "./layer";
import { pick } from "./picker";

let current: { check: string; card: Card } | undefined;

/** A new check takes over the card; news of an older or closed one is dropped. */
export function showCard(check: string, state: CardState): void {
  if (state.status === "working") {
    closeCard();
    current = { check, card: new Card() };
  }
  if (current?.check === check) current.card.show(state);
}

export function closeCard(): void {
  current?.card.layer.remove();
  current = undefined;
}

class Card {
  readonly layer = new Layer("card", styles);
  private readonly body = element("div", { role: "status" });
  private readonly frame = element(
    "section",
    {
      class: "card themed",
      popover: "manual",
      role: "dialog",
      "aria-label": "Second Look",
      lang: "en",
      tabindex: "-1",
    },
    element(
      "header",
      {},
      "Second Look",
      button({ class: "close", "aria-label": "Close" }, icon("M6 6l12 12M18 6L6 18"), closeCard),
    ),
    this.body,
  );

  constructor() {
    this.layer.on("keydown", ({ key }) => key === "Escape" && closeCard());
    // A verdict must not outlive its page, on a site that swaps pages without loading them either.
    this.layer.on("pagehide", closeCard);
    const path = location.pathname + location.search;
    const closeIfElsewhere = ({ navigationType }: NavigationCurrentEntryChangeEvent) =>
      navigationType !== "replace" && path !== location.pathname + location.search && closeCard();
    navigation.addEventListener("currententrychange", closeIfElsewhere, { signal: this.layer.signal });

    this.layer.root.append(this.frame);
    this.frame.showPopover();
    this.frame.focus({ preventScroll: true });
  }

  show(state: CardState): void {
    this.frame.dataset.state = state.status === "done" ? state.finding.verdict : state.status;
    if (state.status === "working") {
      this.body.replaceChildren(...headline("working", "Checking…", "The image stays on this computer."));
    } else if (state.status === "failed") {
      this.body.replaceChildren(...headline("failed", "Couldn’t check", state.message));
    } else {
      const { provenance } = state.finding;
      this.body.classList.toggle("with-provenance", Boolean(provenance?.says_ai || provenance?.note));
      this.body.replaceChildren(...findingView(state.finding).map(unsearchable));
      this.frame.append(footer(state));
    }
  }
}

function footer({ finding, picture, target, hosts, wholeFrame }: Answer): HTMLElement {
  const source = `${METHODS[picture.method]}${picture.privileged ? ", fetched from its host" : ""}`;
  const limit = picture.method === "original" ? "" : " Content Credentials can be read only from the original file.";
  const size = element("span", {}, `${finding.width} × ${finding.height}`);
  const parts: HTMLElement[] = [element("p", {}, `Checked ${source}, `, size, `.${limit}`)];
  if (wholeFrame) {
    const caution = "This verdict is for the whole embedded page, which does not share its images.";
    const select = () => {
      closeCard();
      pick();
    };
    parts.unshift(element("p", { class: "caution" }, caution));
    parts.push(button({}, "Select the picture", select));
  }
  parts.push(button({}, "Open forensic panel", () => askBackground("openPanel", picture)));
  if (hosts.length) {
    const label = hosts.length > 1 ? "Allow these image hosts" : "Allow this image host";
    const title = hosts.map(hostName).join(", ");
    parts.push(button({ title }, label, () => askBackground("allowHosts", { hosts, target })));
  }
  return element("footer", {}, ...parts);
}

/** `window.find` searches even closed shadow roots, but not inert text. Screen readers get it as generated content. */
function unsearchable(part: HTMLElement): HTMLElement {
  const walker = document.createTreeWalker(part, NodeFilter.SHOW_TEXT);
  const texts: Text[] = [];
  while (walker.nextNode()) texts.push(walker.currentNode as Text);
  for (const text of texts) {
    // Not a span, which the finding's styles would match.
    text.replaceWith(element("data", { "data-spoken": text.data }, element("data", { inert: "" }, text.data)));
  }
  return part;
}
