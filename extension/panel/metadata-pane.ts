// The metadata pane: the embedded thumbnail beside the image, and every field as text.
import { element } from "../shared/dom";
import { messageOf } from "../shared/messages";
import { ask } from "./ask";
import type { Examination } from "./examination";
import type { Metadata } from "./metadata";

const paragraph = (text: string) => element("p", {}, text);

/** `image` is the canvas on which the caller keeps the image drawn. */
export async function metadataPane({ picture }: Examination, image: HTMLCanvasElement): Promise<HTMLElement[]> {
  if (picture.method !== "original") return [paragraph("Only the image’s own file has metadata, and this is not it.")];
  try {
    const { groups, thumbnail } = await ask("metadata", null);
    const pictures = [figure(image, "The image"), ...(thumbnail ? [await embedded(thumbnail)] : [])];
    return [
      paragraph("Anyone can change metadata, and most sites remove it. Its absence says nothing."),
      element("div", { class: "pictures" }, ...pictures),
      paragraph(
        thumbnail
          ? "Some editors leave the camera’s thumbnail as it was, so look for differences. Black bars are normal."
          : "The file has no embedded thumbnail.",
      ),
      ...groups.map(group),
    ];
  } catch (error) {
    return [paragraph(`No metadata could be read from this file (${messageOf(error)}).`)];
  }
}

const figure = (content: HTMLElement, caption: string) =>
  element("figure", {}, content, element("figcaption", {}, caption));

async function embedded({ file, orientation }: NonNullable<Metadata["thumbnail"]>): Promise<HTMLElement> {
  const image = element("img", { src: URL.createObjectURL(file), alt: "", "data-orientation": String(orientation) });
  const caption = await image.decode().then(
    () => `Embedded thumbnail, ${image.naturalWidth} × ${image.naturalHeight}`,
    () => "The embedded thumbnail is damaged",
  );
  URL.revokeObjectURL(image.src);
  return figure(image, caption);
}

function group({ title, fields }: Metadata["groups"][number]): HTMLElement {
  const rows = fields.map(([name, text]) => element("div", {}, element("dt", {}, name), element("dd", {}, text)));
  return element("details", { open: "" }, element("summary", {}, title), element("dl", {}, ...rows));
}
