// Everything that a file says about itself, as text. Runs in the worker.
import { DOMParser, onErrorStopParsing } from "@xmldom/xmldom";
import ExifReader from "exifreader";

export interface Metadata {
  groups: { title: string; fields: [name: string, text: string][] }[];
  /** The small copy that a camera embeds. It is stored unturned, like the image. */
  thumbnail: { file: Blob; orientation: number } | null;
}

const TITLES = {
  exif: "EXIF",
  xmp: "XMP",
  iptc: "IPTC",
  pngText: "PNG text",
  photoshop: "Photoshop",
  makerNotes: "Maker notes",
  icc: "ICC profile",
  file: "File",
  jfif: "JFIF",
  pngFile: "PNG",
  riff: "WebP",
  gif: "GIF",
} as const;
const MOST_FIELDS = 300;
const MOST_CHARACTERS = 4000;

type Fields = Metadata["groups"][number]["fields"];

export async function readMetadata(file: ArrayBuffer): Promise<Metadata> {
  const domParser = new DOMParser({ onError: onErrorStopParsing });
  const tags = await ExifReader.load(file, { expanded: true, async: true, domParser });
  const groups = Object.entries(TITLES).map(([key, title]) => ({
    title: title as string,
    fields: fields(tags[key as keyof typeof TITLES] ?? {}),
  }));
  groups.unshift({ title: "Location (GPS)", fields: location(tags.gps ?? {}) });
  const image = tags.Thumbnail?.image as ArrayBuffer | undefined;
  return {
    groups: groups.filter((group) => group.fields.length),
    thumbnail: image
      ? { file: new Blob([image], { type: "image/jpeg" }), orientation: Number(tags.exif?.Orientation?.value ?? 1) }
      : null,
  };
}

function fields(group: object): Fields {
  const all = Object.entries(group).filter(([name]) => name !== "_raw" && !name.endsWith("IFD Pointer"));
  const shown: Fields = all.slice(0, MOST_FIELDS).map(([name, tag]) => [shortened(name), shortened(described(tag))]);
  return all.length > MOST_FIELDS ? [...shown, ["…", `${all.length - MOST_FIELDS} more fields`]] : shown;
}

function described(tag: unknown): string {
  if (Array.isArray(tag)) return tag.map(described).join(", ");
  const { description, value } = (tag ?? {}) as { description?: unknown; value?: unknown };
  return String(description ?? value ?? "");
}

const shortened = (text: string) =>
  text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}… (${text.length} characters in all)` : text;

function location({ Latitude, Longitude, Altitude }: ExifReader.GpsTags): Fields {
  const degrees = (value: number, signs: string) => `${Math.abs(value).toFixed(6)}° ${signs[Number(value < 0)]}`;
  const found: Fields = [];
  if (Number.isFinite(Latitude) && Number.isFinite(Longitude)) {
    found.push(["Position", `${degrees(Latitude as number, "NS")}, ${degrees(Longitude as number, "EW")}`]);
  }
  if (Number.isFinite(Altitude)) found.push(["Altitude", `${Math.round(Altitude as number)} m`]);
  return found;
}
