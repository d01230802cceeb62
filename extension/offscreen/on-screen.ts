// Opens a candidate, if it is the picture on screen: a server may answer a second request with anything.
import { openImage } from "../shared/decode";
import { areaOf, pixelBox, type Size } from "../shared/geometry";
import { readHeader } from "../shared/header";
import { samePixels, sameScene, sampleOf } from "../shared/likeness";
import { ImageError } from "../shared/limits";
import type { Candidate, Reference } from "../shared/picture";
import { NEEDS_DOCUMENT } from "./svg-signal";

/** `drawing` is an SVG file's pixels, or null if it could not be drawn. */
export type Drawn = Candidate & { drawing?: Blob | null };

export async function openIfOnScreen({ picture, reference, drawing }: Drawn) {
  let image: Awaited<ReturnType<typeof openImage>>;
  try {
    if (drawing === null) throw new ImageError("damaged");
    image = await openImage(drawing ?? picture.file);
  } catch (error) {
    const header = await readHeader(picture.file).catch(() => null);
    if (header?.format === "SVG" && drawing === undefined) throw new Error(NEEDS_DOCUMENT);
    // A broken file of the size on screen is the picture itself, shown in part. Any other is not the picture.
    if (!reference || (header && areaOf(header) === areaOf(reference))) throw error;
    return null;
  }
  if (!reference || (await fits(image, reference, Boolean(drawing)))) return image;
  image.close();
  return null;
}

async function fits(image: ImageBitmap, reference: Reference, drawn: boolean): Promise<boolean> {
  const { scaled, sample, capture } = reference;
  const sameSize = image.width === reference.width && image.height === reference.height;
  if (!(sameSize || drawn || (scaled && sameShape(image, reference)))) return false;
  if (sample) return (scaled || drawn ? sameScene : samePixels)(sample, sampleOf(image));
  if (!capture) return true;
  using screen = await openImage(capture.file);
  return sameScene(sampleOf(screen, pixelBox(capture.region, screen)), sampleOf(image, pixelBox(capture.part, image)));
}

const sameShape = (a: Size, b: Size) => Math.abs(Math.log((a.width * b.height) / (a.height * b.width))) < 0.03;
