// Whether two images show the same picture, told from a grid of their pixels.
import { paint } from "./decode";
import type { Box } from "./geometry";

export type Sample = Uint8ClampedArray;

const CELLS = 15;
const CELL_SIDE = 11;
const SIDE = CELLS * CELL_SIDE; // odd, so that few points fall between two pixels

/** Throws if the source is tainted by another origin. */
export function sampleOf(source: CanvasImageSource, box?: Box): Sample {
  return paint(source, { width: SIDE, height: SIDE }, box).data;
}

export const isBlank = (sample: Sample): boolean => sample.every((level) => level === 255);

/** For two decodings of what should be one file. */
export function samePixels(a: Sample, b: Sample): boolean {
  let different = 0;
  for (let index = 0; index < a.length; index++) different += Number(Math.abs((a[index] ?? 0) - (b[index] ?? 0)) > 2);
  return different < 0.04 * a.length;
}

/** For copies that may differ in size, compression and brightness, or lie under a caption: do their edges agree? */
export function sameScene(a: Sample, b: Sample): boolean {
  const [first, second] = [brightness(a), brightness(b)];
  if (first.every((level, cell) => Math.abs(level - (second[cell] ?? 0)) < 4)) return true;
  const [x, y] = [edges(first), edges(second)];
  const dot = (u: number[], v: number[]) => u.reduce((sum, value, index) => sum + value * (v[index] ?? 0), 0);
  return dot(x, y) > 0.75 * Math.sqrt(dot(x, x) * dot(y, y));
}

function brightness(sample: Sample): number[] {
  const cells = new Array<number>(CELLS * CELLS).fill(0);
  for (let point = 0; point < SIDE * SIDE; point++) {
    const cell = Math.floor(point / SIDE / CELL_SIDE) * CELLS + Math.floor((point % SIDE) / CELL_SIDE);
    const sum = (sample[4 * point] ?? 0) + (sample[4 * point + 1] ?? 0) + (sample[4 * point + 2] ?? 0);
    cells[cell] = (cells[cell] ?? 0) + sum / (3 * CELL_SIDE ** 2);
  }
  return cells;
}

/** The steps to the next cell across and down, flattened so that a caption's hard edges weigh no more than others. */
function edges(cells: number[]): number[] {
  return cells.flatMap((level, cell) =>
    [(cell + 1) % CELLS ? cells[cell + 1] : level, cells[cell + CELLS]].map((next = level) =>
      Math.tanh((next - level) / 12),
    ),
  );
}
