// Where on screen an element's picture is, and which part of it that is.
import { areaOf, type Box, overlap, regionOf, type Size, WHOLE } from "../shared/geometry";
import type { Handle, Placement } from "../shared/picture";
import { addressOf, backgroundOf, isCovered, isFrame, isMedia } from "./elements";
import { contentBox, viewport } from "./frames";
import { elementOf } from "./handles";
import { loadedImage } from "./loading";
import { naturalSize } from "./pixels";

const PROBES = [0.15, 0.5, 0.85];

export async function place(handle: Handle): Promise<Placement | null> {
  if (document.hidden) return null;
  if ("area" in handle) return { box: handle.area, part: WHOLE, clear: true };
  const element = elementOf(handle);
  const address = addressOf(element);
  const media = isMedia(element) ? element : address && !isFrame(element) && (await loadedImage(null, address));
  const inView = await unclippedBox(element);
  const { painted, shown } = paintedBox(element, media ? naturalSize(media) : null);
  const box = overlap(shown, inView);
  if (box.width < 1 || box.height < 1) return null;

  const probes = PROBES.flatMap((across) =>
    PROBES.map((down) => ({ x: box.x + across * box.width, y: box.y + down * box.height })),
  );
  const mostlyInView = areaOf(box) > 0.8 * Math.min(areaOf(shown), areaOf(viewport()) / 2);
  return { box, part: regionOf(box, painted), clear: mostlyInView && !probes.some((at) => isCovered(element, at)) };
}

/** `painted` is the whole image as `object-fit` or `background-size` lays it out; `shown`, its part inside the element. */
export function paintedBox(element: Element, natural: Size | null): { painted: Box; shown: Box } {
  const background = isMedia(element) ? undefined : backgroundOf(element)?.style;
  const frame = background ? element.getBoundingClientRect() : contentBox(element);
  if (!natural || !areaOf(natural)) return { painted: frame, shown: frame };

  const style = background ?? getComputedStyle(element);
  const lastLayer = (layers: string) => layers.split(", ").at(-1) ?? "";
  const size = fitted(background ? lastLayer(style.backgroundSize) : style.objectFit, natural, frame);
  const [left, top] = terms(background ? lastLayer(style.backgroundPosition) : style.objectPosition);
  const x = frame.x + (length(left, frame.width - size.width) ?? 0);
  const y = frame.y + (length(top, frame.height - size.height) ?? 0);
  const painted = { x, y, width: size.width, height: size.height };
  return { painted, shown: overlap(painted, frame) };
}

function fitted(fit: string, natural: Size, frame: Size): Size {
  if (fit === "fill") return frame;
  const ratios = [frame.width / natural.width, frame.height / natural.height];
  const scale = { cover: Math.max(...ratios), contain: Math.min(...ratios), "scale-down": Math.min(...ratios, 1) }[fit];
  const [across, down] = terms(fit);
  const [width, height] = [length(across, frame.width), length(down, frame.height)];
  const implied = scale ?? (width ? width / natural.width : height ? height / natural.height : 1);
  return { width: width ?? implied * natural.width, height: height ?? implied * natural.height };
}

const terms = (value: string): string[] => value.match(/calc\(.*?\)|\S+/g) ?? [];

/** A computed length in pixels; undefined for a keyword. */
function length(term: string | undefined, whole: number): number | undefined {
  try {
    const [pixels, percent] = CSSNumericValue.parse(term ?? "").toSum("px", "percent").values as Iterable<CSSUnitValue>;
    return (pixels?.value ?? 0) + ((percent?.value ?? 0) / 100) * whole;
  } catch {
    return undefined;
  }
}

/** What is left of the element inside every scroller and frame around it. */
function unclippedBox(element: Element): Promise<Box> {
  return new Promise((resolve) => {
    new IntersectionObserver(([entry], observer) => {
      observer.disconnect();
      resolve(entry?.intersectionRect ?? new DOMRect());
    }).observe(element);
  });
}
