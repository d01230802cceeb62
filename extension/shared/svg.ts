// Only a document can draw SVG, so this runs before a file goes to a worker.
import { readHeader } from "./header";
import { ImageError } from "./limits";

const SIDE_WITHOUT_SIZE = 1024;
const LONGEST_SIDE = 4096;

/** An SVG file as a PNG; any other file as it is. Drawn as an image, SVG runs no script and loads nothing. */
export async function rasterised(file: Blob): Promise<Blob> {
  const header = await readHeader(file).catch(() => null);
  if (header?.format !== "SVG") return file;

  const image = new Image();
  image.src = URL.createObjectURL(file.slice(0, file.size, "image/svg+xml"));
  const loaded = await new Promise((resolve) => {
    image.onload = () => resolve(true);
    image.onerror = () => resolve(false);
  });
  URL.revokeObjectURL(image.src);
  const side = Math.max(image.naturalWidth, image.naturalHeight);
  if (!loaded || !side) throw new ImageError("damaged");

  const hasSize = /<svg\b[^>]*\s(width|height)\s*=\s*["'][^%"']+["']/.test(await file.slice(0, 65_536).text());
  const scale = (hasSize ? Math.min(side, LONGEST_SIDE) : SIDE_WITHOUT_SIZE) / side;
  const canvas = new OffscreenCanvas(Math.ceil(image.naturalWidth * scale), Math.ceil(image.naturalHeight * scale));
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}
