// The card on the page. It lives in a closed shadow root in the top layer, out of reach of the page's styles.
import { element, icon } from "../shared/dom";
import { findingView, headline } from "../shared/finding-view";
import findingStyles from "../shared/finding-view.css";
import type { CardState } from "../shared/messages";
import type { Method } from "../shared/picture";
import cardStyles from "./card.css";

const METHODS: Record<Method, string> = {
  original: "the original file",
  pixels: "the pixels on the page",
  capture: "a capture of the screen",
};

let current: { check: string; card: Card } | undefined;

/** A new check takes over the card; news of an older or closed one is dropped. */
export function showCard(check: string, state: CardState): void {
  if (state.status === "working") {
    current?.card.close();
    current = { check, card: new Card() };
  }
  if (current?.check === check) current.card.show(state);
}

/** Resolves once a frame without the card is on screen. The next `showCard` brings it back. */
export async function hideCard(): Promise<void> {
  current?.card.hide();
  await new Promise((painted) => requestAnimationFrame(() => requestAnimationFrame(painted)));
}

class Card {
  private readonly host = element("div", { "data-second-look": "card" });
  private readonly body = element("div", { role: "status" });
  private readonly frame: HTMLElement;
  private readonly focusedBefore = document.activeElement;
  private readonly closed = new AbortController();

  constructor() {
    const closeButton = element("button", { class: "close", "aria-label": "Close" }, icon("M6 6l12 12M18 6L6 18"));
    closeButton.onclick = () => this.close();
    const closeOnEscape = ({ key }: KeyboardEvent) => key === "Escape" && this.close();
    addEventListener("keydown", closeOnEscape, { capture: true, signal: this.closed.signal });

    this.frame = element(
      "section",
      {
        class: "card themed",
        popover: "manual",
        role: "dialog",
        "aria-label": "Second Look",
        lang: "en",
        tabindex: "-1",
      },
      element("header", {}, "Second Look", closeButton),
      this.body,
    );
    const styles = new CSSStyleSheet();
    styles.replaceSync(findingStyles + cardStyles);
    const root = this.host.attachShadow({ mode: "closed" });
    root.adoptedStyleSheets = [styles];
    root.append(this.frame);
    // Everything outside an open modal dialog is inert.
    (document.querySelector("dialog:modal") ?? document.documentElement).append(this.host);
    this.frame.showPopover();
    this.frame.focus({ preventScroll: true });
  }

  show(state: CardState): void {
    this.frame.style.opacity = "";
    this.frame.dataset.state = state.status === "done" ? state.finding.verdict : state.status;
    this.body.replaceChildren(...contents(state));
  }

  hide(): void {
    this.frame.style.opacity = "0";
  }

  close(): void {
    if (document.activeElement === this.host && this.focusedBefore instanceof HTMLElement) {
      this.focusedBefore.focus({ preventScroll: true });
    }
    this.closed.abort();
    this.host.remove();
  }
}

function contents(state: CardState): HTMLElement[] {
  switch (state.status) {
    case "working":
      return headline("working", "Checking…", "The image stays on this computer.");
    case "failed":
      return headline("failed", "Couldn’t check", state.message);
    case "done": {
      const { finding, method } = state;
      const checked = `Checked ${METHODS[method]}, ${finding.width} × ${finding.height}.`;
      return [...findingView(finding), element("footer", {}, checked)];
    }
  }
}
