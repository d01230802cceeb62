// A place on the page for the extension's own elements: a closed shadow root, out of reach of the page's styles and scripts.
import { element } from "../shared/dom";
import findingStyles from "../shared/finding-view.css";
import type { Box } from "../shared/geometry";
import layerStyles from "./layer.css";

const layers = new Set<Layer>();
const sheets = new Map<string, CSSStyleSheet>();
const concealing = new CSSStyleSheet();
let capturesUnderWay = 0;

export class Layer {
  readonly host: HTMLElement;
  readonly root: ShadowRoot;
  private readonly removal = new AbortController();
  private readonly focusedBefore = document.activeElement;
  /** Aborts when the layer is removed. */
  readonly signal = this.removal.signal;

  constructor(
    readonly name: "card" | "picker" | "badges",
    styles: string,
  ) {
    this.host = element("div", { "data-second-look": name });
    this.root = this.host.attachShadow({ mode: "closed" });
    this.root.adoptedStyleSheets = [sheetOf(findingStyles + layerStyles + styles), concealing];
    // Everything outside an open modal dialog is inert.
    ((name !== "badges" && document.querySelector("dialog:modal")) || document.documentElement).append(this.host);
    layers.add(this);
  }

  /** Listens ahead of the page's elements, and only to what the user really did. */
  on<Type extends keyof WindowEventMap>(type: Type, listener: (event: WindowEventMap[Type]) => void): void {
    addEventListener(type, (event) => event.isTrusted && listener(event), { capture: true, signal: this.signal });
  }

  remove(): void {
    if (document.activeElement === this.host && this.focusedBefore instanceof HTMLElement) {
      this.focusedBefore.focus({ preventScroll: true });
    }
    this.removal.abort();
    this.host.remove();
    layers.delete(this);
  }
}

export const layerOf = (host: Node): Layer | undefined => [...layers].find((layer) => layer.host === host);

/** When hiding, resolves once a frame without the layers is on screen. */
export async function conceal(hidden: boolean): Promise<void> {
  capturesUnderWay = Math.max(capturesUnderWay + (hidden ? 1 : -1), 0);
  concealing.replaceSync(capturesUnderWay ? "[popover] { opacity: 0 !important }" : "");
  if (!hidden || document.hidden) return;
  await new Promise((painted) => {
    requestAnimationFrame(() => requestAnimationFrame(painted));
    setTimeout(painted, 1000); // a frame that is scrolled out of view paints nothing
  });
}

export function button(attributes: Record<string, string>, content: Node | string, act: () => void): HTMLButtonElement {
  const made = element("button", attributes, content);
  made.onclick = (event) => {
    event.stopPropagation();
    if (event.isTrusted) act();
  };
  return made;
}

export function moveTo({ style }: HTMLElement, { x, y, width, height }: Box): void {
  Object.assign(style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
}

function sheetOf(styles: string): CSSStyleSheet {
  let sheet = sheets.get(styles);
  if (!sheet) {
    sheet = new CSSStyleSheet();
    sheet.replaceSync(styles);
    sheets.set(styles, sheet);
  }
  return sheet;
}
