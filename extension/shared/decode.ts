// Bytes to pixels: upright, sRGB, transparency over white.

/** A part of an image, in fractions of its width and height. */
export interface Region {
  x: number;
  y: number;
  width: number;
  height: number;
}

const WHOLE: Region = { x: 0, y: 0, width: 1, height: 1 };

export async function decode(file: Blob, region = WHOLE): Promise<ImageData> {
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Error("This image is damaged, or in a format that Second Look does not read.");
  });
  try {
    const [width, height] = [Math.round(region.width * bitmap.width), Math.round(region.height * bitmap.height)];
    const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
    if (!context) throw new Error("This image is too large for the browser to read.");
    context.fillStyle = "white";
    context.fillRect(0, 0, width, height);
    context.drawImage(bitmap, -Math.round(region.x * bitmap.width), -Math.round(region.y * bitmap.height));
    return context.getImageData(0, 0, width, height);
  } finally {
    bitmap.close();
  }
}
