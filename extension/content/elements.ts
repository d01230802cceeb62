// Finds the elements that show pictures, through shadow trees and under overlays.
import { contains, type Point } from "../shared/geometry";
import { layerOf } from "./layer";

export type Media = HTMLImageElement | HTMLVideoElement | HTMLCanvasElement;

export function isMedia(element: Element): element is Media {
  return [HTMLImageElement, HTMLVideoElement, HTMLCanvasElement].some((type) => element instanceof type);
}

export const isFrame = (element: Element): element is HTMLIFrameElement => element.matches("iframe, frame");

export function shadowRootOf(element: Element): ShadowRoot | null {
  if (!(element instanceof HTMLElement) || isMedia(element) || layerOf(element)) return null;
  return element.shadowRoot ?? chrome.dom.openOrClosedShadowRoot(element);
}

export function* elementsIn(root: Node = document): Generator<Element> {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
  for (let node: Node | null = root; node; node = walker.nextNode()) {
    if (!(node instanceof Element)) continue;
    yield node;
    const shadow = shadowRootOf(node);
    if (shadow) yield* elementsIn(shadow);
  }
}

/** The style that gives the element, or its `::before` or `::after`, a background image. */
export function backgroundOf(element: Element): { address: string; style: CSSStyleDeclaration } | undefined {
  for (const pseudo of [null, "::before", "::after"]) {
    const style = getComputedStyle(element, pseudo);
    if (pseudo && style.content === "none") continue;
    const address = /url\("((?:[^"\\]|\\.)*)"\)/.exec(style.backgroundImage)?.[1]?.replace(/\\(.)/g, "$1");
    if (address) return { address, style };
  }
}

/** The address of the image that the element shows, or "". */
export function addressOf(element: Element): string {
  if (element instanceof HTMLImageElement) return element.currentSrc || element.src;
  if (element instanceof SVGImageElement) return URL.parse(element.href.baseVal, element.baseURI)?.href ?? "";
  if (element instanceof HTMLInputElement && element.type === "image") return element.src;
  return isMedia(element) ? "" : (backgroundOf(element)?.address ?? "");
}

export const showsPicture = (element: Element): boolean => isMedia(element) || isFrame(element) || !!addressOf(element);

/** Topmost first. */
export function stackAt(point: Point, root: Document | ShadowRoot = document): Element[] {
  return root
    .elementsFromPoint(point.x, point.y)
    .filter((element) => element.getRootNode() === root)
    .flatMap((element) => {
      const shadow = shadowRootOf(element);
      return shadow ? [...stackAt(point, shadow), element] : [element];
    });
}

/** Topmost first. Hit testing skips what has `pointer-events: none`, so those are looked for by position. */
export function picturesAt(point: Point): Element[] {
  const isPassedOver = (media: Element) =>
    contains(media.getBoundingClientRect(), point) &&
    getComputedStyle(media).pointerEvents === "none" &&
    media.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  const found = stackAt(point).flatMap((element) => {
    const inside = (shadowRootOf(element) ?? element).querySelectorAll("img, video, canvas");
    return [...[...inside].filter(isPassedOver).reverse(), ...(showsPicture(element) ? [element] : [])];
  });
  return [...new Set(found)];
}

/** Whether something opaque, such as a banner or a lightbox, lies over the element at this point. */
export function isCovered(element: Element, point: Point): boolean {
  for (const above of stackAt(point)) {
    if (above === element || above.contains(element)) return false;
    const layer = layerOf(above);
    if (layer ? layer.name !== "badges" : isOpaque(above)) return true;
  }
  return false;
}

function isOpaque(element: Element): boolean {
  if (element instanceof HTMLImageElement) return element.naturalWidth > 16;
  const { backgroundColor, opacity } = getComputedStyle(element);
  const alpha = Number(/(?:^rgba.*,|\/) ([\d.]+)\)$/.exec(backgroundColor)?.[1] ?? 1);
  return alpha * Number(opacity) > 0.4 || element instanceof HTMLVideoElement || isFrame(element);
}
