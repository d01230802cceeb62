// Gets a picture from inside its frame.
import type { Region } from "../shared/decode";
import { download, type Picture } from "../shared/picture";

export async function readPicture(address: string): Promise<Picture | null> {
  return (await download(address)) ?? elementPixels(address);
}

export function regionOnScreen(address: string): Region {
  for (const image of imagesAt(address)) {
    const box = image.getBoundingClientRect();
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    if (width < 1 || height < 1) continue;
    return { x: left / innerWidth, y: top / innerHeight, width: width / innerWidth, height: height / innerHeight };
  }
  throw new Error("The image is no longer on screen.");
}

function imagesAt(address: string): HTMLImageElement[] {
  return [...document.images].filter((image) => image.currentSrc === address && image.naturalWidth > 0);
}

function elementPixels(address: string): Picture | null {
  const [image] = imagesAt(address);
  if (!image) return null;
  const canvas = Object.assign(document.createElement("canvas"), {
    width: image.naturalWidth,
    height: image.naturalHeight,
  });
  canvas.getContext("2d")?.drawImage(image, 0, 0);
  try {
    return { method: "pixels", dataUrl: canvas.toDataURL() };
  } catch {
    return null; // an image from another origin taints the canvas
  }
}
