// A picture on its way from the page to the detector.
import type { Box, Point, Region, Size } from "./geometry";
import type { Sample } from "./likeness";

export const METHODS = {
  original: "the original file",
  pixels: "the pixels on the page",
  capture: "a capture of the screen",
};
export type Method = keyof typeof METHODS;

export interface Picture {
  file: Blob;
  method: Method;
  region?: Region;
  /** Where the image came from, or a file's name. */
  address?: string;
  /** Whether the extension had to fetch the file itself. */
  privileged?: boolean;
}

/** What the page shows. A file that does not fit it is not judged. */
export interface Reference extends Size {
  /** Whether the file may be a copy of another size. */
  scaled: boolean;
  sample?: Sample;
  /** The `region` of this capture shows that `part` of the image. */
  capture?: { file: Blob; region: Region; part: Region };
}

export interface Candidate {
  picture: Picture;
  reference?: Reference;
}

/** Something that a frame can find again: one of its elements, while that shows the same picture, or an area. */
export type Handle = { element: number } | { area: Box };
/** What the user pointed at. */
export type Subject = Handle | { address: string } | { point: Point } | { frameAddress: string };

export interface Target {
  frameId: number;
  subject: Subject;
  /** For a frame that may turn out to be closed to the extension. */
  frameAddress?: string;
}

/** A frame's place in the tab: its index in its parent, for each frame from the top down. */
export type FramePath = number[];

export interface Download {
  file: Blob;
  /** Whether the server presents it as a lasting file, and not as something made for each request. */
  stable: boolean;
}

export interface Original {
  /** Empty for `data:` and `blob:`, which mean nothing outside the frame. */
  address: string;
  /** A larger `srcset` candidate than the one that the page loaded. */
  larger: boolean;
  /** Whether it lies beyond what the frame itself may read in full. */
  foreign: boolean;
  download: Download | "failed" | "timed out";
  /** Whether the download is known to be the very file that the page loaded. */
  proven: boolean;
}

/** All that a frame can tell of a picture by itself. */
export interface Sighting {
  handle: Handle;
  /** The best first. */
  originals: Original[];
  /** Absent if the page could not load the image either. */
  reference?: Reference;
  /** The page that the image's host was told of, if any. */
  referrer?: string;
  /** For a video or canvas: its pixels at the moment of asking. */
  still?: Blob;
  /** If the element is an embedded page: which, and the point in it that was asked about. */
  frame?: { address: string; path: FramePath; point?: Point };
}

export interface Placement {
  box: Box;
  /** How much of the image lies in `box`. */
  part: Region;
  /** Whether it is nearly all in view, with nothing over it. */
  clear: boolean;
}

export interface FrameLayout {
  path: FramePath;
  viewport: Box;
  children: { index: number; box: Box }[];
}
