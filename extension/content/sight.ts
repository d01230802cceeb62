// Gathers, in one go, all that a frame can get of a picture by itself.
import { download } from "../shared/download";
import { areaOf } from "../shared/geometry";
import { webOrigin } from "../shared/hosts";
import { refuseIfTooLarge } from "../shared/limits";
import type { Original, Sighting, Subject } from "../shared/picture";
import { addressOf, isFrame, isMedia } from "./elements";
import { contentBox, pathOfChild } from "./frames";
import { handleOf } from "./handles";
import { hasCandidates, largerCandidate, loadedImage, pageLoaded } from "./loading";
import { naturalSize, readPixels, sampleElement } from "./pixels";
import { paintedBox } from "./place";
import { elementFor } from "./subject";

/** A background that shows less of its file than this is one picture on a sheet of many. */
const SPRITE_SHARE = 0.26;

export async function sight(subject: Subject, asked: boolean): Promise<Sighting> {
  if ("area" in subject) return { handle: subject, originals: [] };
  const element = elementFor(subject);
  if (isFrame(element)) {
    const { x, y } = contentBox(element);
    const point = "point" in subject ? { x: subject.point.x - x, y: subject.point.y - y } : undefined;
    return {
      handle: handleOf(element),
      originals: [],
      frame: { address: element.src, path: pathOfChild(element), point },
    };
  }
  if (!addressOf(element)) {
    return { handle: handleOf(element), originals: [], still: (await readPixels(element, asked)) ?? undefined };
  }
  return sightImage(element, await loadedImage(element, addressOf(element)), asked);
}

async function sightImage(element: Element, image: HTMLImageElement, asked: boolean): Promise<Sighting> {
  const [handle, address, size] = [handleOf(element), addressOf(element), naturalSize(image)];
  refuseIfTooLarge(size);
  if (!isMedia(element)) {
    const { painted, shown } = paintedBox(element, size);
    const isSprite = areaOf(shown) < SPRITE_SHARE * areaOf(painted) && painted.width > shown.width + 1;
    if (isSprite || !size.width) return { handle, originals: [] };
  }

  const larger = asked && size.width ? largerCandidate(image) : undefined;
  const [best, own] = await Promise.all([
    larger && original(image, larger, true).catch(() => null),
    original(image, address, false),
  ]);
  const originals = best ? [best, own] : [own];
  if (!size.width) return { handle, originals };
  const sample = own.proven && !best ? undefined : sampleElement(element, asked);
  const sendsReferrer = !["no-referrer", "same-origin"].includes(image.referrerPolicy || pagePolicy());
  return {
    handle,
    originals,
    reference: { ...size, scaled: hasCandidates(image), sample },
    referrer: sendsReferrer ? location.origin : undefined,
  };
}

async function original(image: HTMLImageElement, address: string, larger: boolean): Promise<Original> {
  const result = await download(address, {
    credentials: image.crossOrigin === "use-credentials" ? "include" : "same-origin",
    referrerPolicy: image.referrerPolicy as ReferrerPolicy,
  });
  const inMemory = /^(data|blob):/.test(address);
  const loadedByPage = typeof result !== "string" && result.stable && !larger && pageLoaded(address, result.file.size);
  return {
    address: inMemory ? "" : address,
    larger,
    foreign: !inMemory && webOrigin(address) !== origin,
    download: result,
    proven: inMemory || loadedByPage,
  };
}

const pagePolicy = () => document.querySelector<HTMLMetaElement>("meta[name=referrer]")?.content ?? "";
