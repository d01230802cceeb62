// Which element the user meant. Chrome names only the address that was right-clicked, not the element.
import { areaOf, overlap, type Point } from "../shared/geometry";
import { isBlank } from "../shared/likeness";
import type { Subject } from "../shared/picture";
import { addressOf, elementsIn, isFrame, isMedia, picturesAt } from "./elements";
import { viewport } from "./frames";
import { elementOf } from "./handles";
import { naturalSize, sampleElement } from "./pixels";

const SPACER_AREA = 16 * 16;

export function elementFor(subject: Exclude<Subject, { area: unknown }>): Element {
  if ("element" in subject) return elementOf(subject);
  let found: Element | undefined;
  if ("point" in subject) found = pictureAt(subject.point);
  else if ("frameAddress" in subject) found = frameAt(subject.frameAddress);
  else found = imageAt(subject.address);
  if (!found)
    throw new Error("No picture was found there. Choose “Pick a picture or an area” and drag a box around it.");
  return found;
}

/** Looks under the transparent images and canvases that sites lay over their pictures. */
export function pictureAt(point: Point): Element | undefined {
  const pictures = picturesAt(point);
  return pictures.find((picture, index) => index === pictures.length - 1 || !isSeeThrough(picture));
}

function isSeeThrough(element: Element): boolean {
  if (element instanceof HTMLImageElement && element.naturalWidth && areaOf(naturalSize(element)) <= SPACER_AREA) {
    return true;
  }
  const sample = element instanceof HTMLVideoElement ? undefined : sampleElement(element, true);
  return Boolean(sample && isBlank(sample));
}

function imageAt(address: string): Element | undefined {
  // Chrome gives no address for a streamed video, or for a very long `data:` one.
  const fits = (element: Element) =>
    element instanceof HTMLVideoElement
      ? element.currentSrc === address
      : element.matches("img, image, input") &&
        (address ? addressOf(element) === address : addressOf(element).startsWith("data:"));
  const inDocument = [...document.querySelectorAll("img, video")].filter(fits);
  const clicked = likeliest(inDocument.some(shareOfView) ? inDocument : [...elementsIn()].filter(fits));
  if (!clicked || !isMedia(clicked) || !shareOfView(clicked)) return clicked;

  const { x, y, width, height } = overlap(clicked.getBoundingClientRect(), viewport());
  const pictures = picturesAt({ x: x + width / 2, y: y + height / 2 });
  const beneath = pictures.includes(clicked) && pictures[pictures.indexOf(clicked) + 1];
  return beneath && isSeeThrough(clicked) ? beneath : clicked;
}

/** A right-click focuses a frame. Its `src` may be out of date, or that of a frame around the clicked one. */
function frameAt(address: string): Element | undefined {
  const frames = [...elementsIn()].filter(isFrame).filter(shareOfView);
  const focused = frames.find((frame) => (frame.getRootNode() as Document).activeElement === frame);
  return focused ?? likeliest(frames.filter(({ src }) => src === address)) ?? (frames[1] ? undefined : frames[0]);
}

const shareOfView = (element: Element) => areaOf(overlap(element.getBoundingClientRect(), viewport()));

function likeliest(elements: Element[]): Element | undefined {
  if (elements.length < 2) return elements[0];
  return (
    elements.find((element) => element.matches(":hover")) ?? elements.sort((a, b) => shareOfView(b) - shareOfView(a))[0]
  );
}
