// Plain links to search engines, which fetch the image from its address themselves. Nothing is sent before a click.
import { element } from "../shared/dom";

const ENGINES = {
  "Google Lens": "https://lens.google.com/uploadbyurl?url=",
  TinEye: "https://tineye.com/search?url=",
  Bing: "https://www.bing.com/images/search?view=detailv2&iss=sbi&q=imgurl:",
};

/** The address without a user's name and password, if it is one on the web. */
export function webAddress(address = ""): string | null {
  const url = URL.parse(address);
  if (!url || !["http:", "https:"].includes(url.protocol)) return null;
  url.username = url.password = url.hash = "";
  return url.href;
}

export function reverseSearch(address?: string): HTMLElement[] {
  const url = webAddress(address);
  const links = Object.entries(ENGINES).map(([name, start]) => {
    const attributes = { target: "_blank", rel: "noreferrer", "aria-describedby": "leaves" };
    return element("a", { href: start + encodeURIComponent(url ?? ""), ...attributes }, name);
  });
  const warning = "These links leave your computer: they send the image’s address to that company.";
  return [
    element("h3", {}, "Where else has it appeared?"),
    element("p", {}, "Most misleading pictures are real ones out of context."),
    ...(url
      ? [element("p", { class: "links" }, ...links), element("small", { id: "leaves" }, warning)]
      : [element("small", {}, "A reverse search needs the image’s web address, and this one has none.")]),
  ];
}
