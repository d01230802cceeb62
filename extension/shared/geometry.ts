export interface Size {
  width: number;
  height: number;
}

export interface Point {
  x: number;
  y: number;
}

/** In CSS pixels from the corner of a frame's viewport, unless it is a `Region`. */
export interface Box extends Point, Size {}

/** A part of an image, in fractions of its width and height. */
export type Region = Box;

export const WHOLE: Region = { x: 0, y: 0, width: 1, height: 1 };

export const areaOf = ({ width, height }: Size): number => width * height;

export function contains(box: Box, { x, y }: Point): boolean {
  return x >= box.x && y >= box.y && x < box.x + box.width && y < box.y + box.height;
}

export function overlap(...boxes: Box[]): Box {
  const [x, y] = [Math.max(...boxes.map((box) => box.x)), Math.max(...boxes.map((box) => box.y))];
  const right = Math.min(...boxes.map((box) => box.x + box.width));
  const bottom = Math.min(...boxes.map((box) => box.y + box.height));
  return { x, y, width: Math.max(right - x, 0), height: Math.max(bottom - y, 0) };
}

export function regionOf(part: Box, whole: Box): Region {
  const [x, y] = [(part.x - whole.x) / whole.width, (part.y - whole.y) / whole.height];
  return { x, y, width: part.width / whole.width, height: part.height / whole.height };
}

/** The region in whole pixels of an image of this size. */
export function pixelBox(region: Region, size: Size): Box {
  const [x, y] = [Math.round(region.x * size.width), Math.round(region.y * size.height)];
  const width = Math.max(Math.round((region.x + region.width) * size.width) - x, 1);
  const height = Math.max(Math.round((region.y + region.height) * size.height) - y, 1);
  return { x, y, width, height };
}
