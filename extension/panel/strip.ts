// The row of tabs, each with a live thumbnail of its view.
import { element, icon } from "../shared/dom";
import type { ViewState } from "./examination";

const THUMBNAIL = { width: 96, height: 64 };
const LIST_ICON = "M5 6h3M11 6h8M5 12h3M11 12h8M5 18h3M11 18h8";

/** A view, or null for the metadata. */
export type Tab = ViewState | null;

export class Strip {
  private buttons = new Map<Tab, HTMLButtonElement>();
  private selected: Tab = null;

  constructor(
    private readonly list: HTMLElement,
    private readonly onSelect: (tab: Tab) => void,
  ) {
    list.onkeydown = (event) => {
      const place = [...this.buttons.keys()].indexOf(this.selected);
      const steps = { ArrowLeft: -1, ArrowRight: 1, Home: -place, End: -place - 1 }[event.key];
      if (steps === undefined || event.altKey) return;
      event.preventDefault();
      this.step(steps);
    };
  }

  fill(views: ViewState[]): void {
    const tabs = [...views, null];
    this.buttons = new Map(tabs.map((tab) => [tab, this.button(tab)]));
    this.list.replaceChildren(...this.buttons.values());
    this.select(tabs[0] ?? null);
  }

  step(steps: number): void {
    const tabs = [...this.buttons.keys()];
    if (tabs.length) this.select(tabs.at((tabs.indexOf(this.selected) + steps) % tabs.length) ?? null);
  }

  drawThumbnail(view: ViewState): void {
    const button = this.buttons.get(view);
    const canvas = button?.querySelector("canvas");
    if (!button || !canvas) return;
    const { width, height } = THUMBNAIL;
    view.sheet.drawFitted(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    button.ariaBusy = String(view.sheet.nextJob() !== null);
  }

  private select(tab: Tab): void {
    this.selected = tab;
    const hasFocus = this.list.contains(document.activeElement);
    for (const [other, button] of this.buttons) {
      button.ariaSelected = String(other === tab);
      button.tabIndex = other === tab ? 0 : -1;
    }
    this.buttons.get(tab)?.scrollIntoView({ block: "nearest", inline: "nearest" });
    if (hasFocus) this.buttons.get(tab)?.focus();
    this.onSelect(tab);
  }

  private button(tab: Tab): HTMLButtonElement {
    const button = element(
      "button",
      { role: "tab", id: `tab-${tab?.name ?? "metadata"}`, "aria-busy": String(tab !== null) },
      element("span", { class: "thumbnail" }, tab ? element("canvas") : icon(LIST_ICON)),
      tab?.view.title ?? "Metadata",
    );
    button.onclick = () => this.select(tab);
    return button;
  }
}
