// How an image is cut into tiles.
import { type Box, overlap, type Size } from "../shared/geometry";

/** The tiles that touch `area`, each cut to the image, from the area's middle outwards. */
export function tilesIn(image: Size, side: number, area: Box = { x: 0, y: 0, ...image }): Box[] {
  const whole = { x: 0, y: 0, ...image };
  const { x, y, width, height } = overlap(area, whole);
  const tiles: Box[] = [];
  for (let top = y - (y % side); width && height && top < y + height; top += side) {
    for (let left = x - (x % side); left < x + width; left += side) {
      tiles.push(overlap({ x: Math.round(left), y: Math.round(top), width: side, height: side }, whole));
    }
  }
  const distance = (tile: Box) => Math.hypot(tile.x - x + (side - width) / 2, tile.y - y + (side - height) / 2);
  return tiles.sort((first, second) => distance(first) - distance(second));
}

/** The pixels of a square, with the image's edge repeated wherever the square lies beyond it. */
export function cut(image: ImageData, left: number, top: number, side: number): Uint8Array<ArrayBuffer> {
  const [source, square] = [new Uint32Array(image.data.buffer), new Uint32Array(side * side)];
  const [from, to] = [Math.max(left, 0), Math.min(left + side, image.width)];
  for (let row = 0; row < side; row++) {
    const start = Math.min(Math.max(top + row, 0), image.height - 1) * image.width;
    const [pixels, target] = [source.subarray(start + from, start + to), square.subarray(row * side, (row + 1) * side)];
    target.set(pixels, from - left);
    target.fill(pixels[0] as number, 0, from - left).fill(pixels.at(-1) as number, to - left);
  }
  return new Uint8Array(square.buffer);
}
