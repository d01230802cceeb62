// What a file is, from its first bytes. A file beyond the limits is refused here, before any pixel is decoded.
import { disableTypes, imageSize } from "image-size";
import type { Size } from "./geometry";
import { ImageError, MAX_BYTES, refuseIfTooLarge } from "./limits";

export interface Header extends Size {
  format: string;
}

const HEAD_BYTES = 65_536;
const FORMAT_NAMES: [RegExp, string][] = [
  [/^jpg$/, "JPEG"],
  [/^jxl/, "JPEG XL"],
  [/^avi[fs]$/, "AVIF"],
  [/^(he[iv].|m[is]f1)$/, "HEIC"],
  [/tiff$/, "TIFF"],
];

disableTypes(["svg"]); // see `isSvg`

export async function readHeader(file: Blob): Promise<Header> {
  if (!file.size) throw new ImageError("empty");
  if (file.size > MAX_BYTES) throw new ImageError("megabytes");
  // Metadata may push the size far into the file.
  for (let length = HEAD_BYTES; ; length *= 16) {
    const header = parse(await file.slice(0, length).bytes());
    if (header) {
      if (header.format !== "SVG") refuseIfTooLarge(header);
      return header;
    }
    if (length >= file.size) throw new ImageError("damaged");
  }
}

function parse(head: Uint8Array): Header | null {
  if (isSvg(head)) return { format: "SVG", width: 0, height: 0 };
  try {
    const { type = "", width, height } = imageSize(head);
    return { format: FORMAT_NAMES.find(([pattern]) => pattern.test(type))?.[1] ?? type.toUpperCase(), width, height };
  } catch (error) {
    if (/(unsupported|disabled) file type/.test(String(error))) throw new ImageError("not_an_image");
    return null;
  }
}

/** Whether the first element is `svg`: a web page with an icon in it is no image. */
function isSvg(head: Uint8Array): boolean {
  if (!/^\s*</.test(new TextDecoder().decode(head.subarray(0, 64)))) return false;
  return /<([a-z][\w:]*)/i.exec(new TextDecoder().decode(head).replace(/<!--.*?(-->|$)/gs, ""))?.[1] === "svg";
}
