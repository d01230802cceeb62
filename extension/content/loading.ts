// Images as the page itself loads them.
import { parseSrcset } from "srcset";
import { webOrigin } from "../shared/hosts";
import { DOWNLOAD_MS } from "../shared/limits";

/** The element, or for a background a stand-in that shares its file, once it has loaded or failed to. */
export async function loadedImage(source: Element | null, address: string): Promise<HTMLImageElement> {
  const image = source instanceof HTMLImageElement ? source : Object.assign(new Image(), { src: address });
  if (image.complete) return image;
  if (image.loading === "lazy") image.loading = "eager";
  const signal = AbortSignal.timeout(DOWNLOAD_MS);
  await new Promise((resolve, reject) => {
    for (const outcome of ["load", "error"]) image.addEventListener(outcome, resolve, { signal });
    signal.onabort = () => reject(new Error("The image did not finish loading. Try again once it has."));
  });
  return image;
}

export function hasCandidates(image: HTMLImageElement): boolean {
  return Boolean(image.srcset) || image.parentElement instanceof HTMLPictureElement;
}

/** The largest candidate of the `srcset` in use, if it is another file on the same host. */
export function largerCandidate(image: HTMLImageElement): string | undefined {
  const sources =
    image.parentElement instanceof HTMLPictureElement ? image.parentElement.querySelectorAll("source") : [];
  for (const source of [...sources, image]) {
    const candidates = parseSrcset(source.srcset)
      .map(({ url, width, density }) => ({ address: URL.parse(url, image.baseURI)?.href, size: width ?? density ?? 1 }))
      .sort((a, b) => b.size - a.size);
    if (source !== image && !candidates.some(({ address }) => address === image.currentSrc)) continue;
    const address = candidates[0]?.address;
    return address !== image.currentSrc && webOrigin(address) === webOrigin(image.currentSrc) ? address : undefined;
  }
}

/** Whether every load of this address by the page had this many bytes. Unknown for most other origins. */
export function pageLoaded(address: string, bytes: number): boolean {
  const loads = performance.getEntriesByName(address) as PerformanceResourceTiming[];
  const shown = loads.filter(({ initiatorType }) => initiatorType !== "fetch");
  return shown.length > 0 && shown.every(({ decodedBodySize }) => decodedBodySize === bytes);
}
