// "Check all images on this page", for one frame: those in view first, and new ones as they appear.
import type { ScanState, ScanSummary } from "../shared/messages";
import { LABELS, type Verdict } from "../shared/verdict";
import { askBackground } from "./background";
import { Badges } from "./badges";
import { backgroundOf } from "./elements";
import { handleOf } from "./handles";
import { watchElements } from "./watch";

/** Anything smaller, in the file or on screen, is an icon. */
const SMALLEST_SIDE = 96;
/** Enough to fetch while the model runs, and few enough that a right-click waits little. */
const AT_ONCE = 3;
const REFRESH_MS = 300;

interface Entry {
  handle: { element: number };
  state: ScanState;
  inView: boolean;
  busy?: boolean;
  repeated?: boolean;
  hosts?: string[];
}

export class Scan {
  private readonly badges = new Badges();
  private readonly entries = new Map<HTMLElement, Entry>();
  private running = 0;

  private readonly sizes = new ResizeObserver((changes) => {
    for (const { target, borderBoxSize } of changes) {
      const { inlineSize = 0, blockSize = 0 } = borderBoxSize[0] ?? {};
      if (Math.min(inlineSize, blockSize) >= SMALLEST_SIDE) this.view.observe(target);
    }
  });

  private readonly view = new IntersectionObserver((changes) => {
    for (const { target, isIntersecting: inView } of changes) {
      const image = target as HTMLElement;
      const entry = this.entries.get(image);
      if (entry) entry.inView = inView;
      else if (image.isConnected) this.entries.set(image, { handle: handleOf(image), state: "queued", inView });
    }
    this.retryInView();
  });

  constructor() {
    const { layer } = this.badges;
    watchElements((element) => this.consider(element), layer.signal);
    layer.on("scrollend", () => this.retryInView());
    layer.on("focus", () => this.retryInView());
    const timer = setInterval(() => this.refresh(), REFRESH_MS);
    layer.signal.addEventListener("abort", () => clearInterval(timer));
  }

  stop(): void {
    this.badges.layer.remove();
    this.sizes.disconnect();
    this.view.disconnect();
    this.entries.clear();
  }

  /** After the user has allowed more hosts, images out of view may be had too. */
  retry(which = (_: Entry) => true): void {
    for (const entry of this.entries.values()) if (entry.state === "waiting" && which(entry)) entry.state = "queued";
    this.next();
  }

  summary(): ScanSummary {
    const entries = [...this.entries.values()];
    const counts: ScanSummary["counts"] = { repeated: entries.filter(({ repeated }) => repeated).length };
    for (const { state } of entries) counts[state] = (counts[state] ?? 0) + 1;
    return { counts, hosts: [...new Set(entries.flatMap(({ hosts }) => hosts ?? []))] };
  }

  private retryInView(): void {
    this.retry(({ inView }) => inView);
  }

  private consider(element: Element): void {
    if (!(element instanceof HTMLElement)) return;
    const entry = this.entries.get(element);
    if (entry && entry.handle.element === handleOf(element).element) return;
    if (entry) this.forget(element);
    const isPicture =
      element instanceof HTMLImageElement
        ? element.complete && Math.min(element.naturalWidth, element.naturalHeight) >= SMALLEST_SIDE
        : !element.matches("html, body") && isPhotoBackground(element);
    if (isPicture) this.sizes.observe(element);
  }

  private forget(image: HTMLElement): void {
    this.entries.delete(image);
    this.sizes.unobserve(image);
    this.view.unobserve(image);
  }

  private next(): void {
    const queued = [...this.entries.values()].filter(({ state, busy }) => state === "queued" && !busy);
    queued.sort((a, b) => Number(b.inView) - Number(a.inView));
    for (const entry of queued.slice(0, AT_ONCE - this.running)) this.check(entry);
  }

  private async check(entry: Entry): Promise<void> {
    this.running++;
    entry.busy = true;
    const wasInView = entry.inView;
    const answer = await askBackground("glance", { handle: entry.handle }).catch(() => null);
    if (!answer) entry.state = "failed";
    else if ("verdict" in answer) Object.assign(entry, { state: answer.verdict, repeated: answer.repeated, hosts: [] });
    else Object.assign(entry, { state: entry.inView && !wasInView ? "queued" : "waiting", hosts: answer.hosts });
    entry.busy = false;
    this.running--;
    this.next();
  }

  private refresh(): void {
    if (!chrome.runtime?.id) this.stop(); // the extension was updated or removed
    if (document.hidden) return;
    const verdicts = new Map<HTMLElement, Verdict>();
    for (const [image, { state, inView }] of this.entries) {
      if (!image.isConnected) this.forget(image);
      else if (inView && state in LABELS) verdicts.set(image, state as Verdict);
    }
    this.badges.show(verdicts);
  }
}

/** A background that repeats at its own size is a texture. */
function isPhotoBackground(element: Element): boolean {
  const style = backgroundOf(element)?.style;
  return Boolean(style && (style.backgroundSize !== "auto" || style.backgroundRepeat === "no-repeat"));
}
