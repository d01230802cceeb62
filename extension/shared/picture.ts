// A picture on its way to the detector. Extension messages are JSON, so its bytes travel as a data: address.
import type { Region } from "./decode";

export type Method = "original" | "pixels" | "capture";

export interface Picture {
  method: Method;
  dataUrl: string;
  region?: Region;
}

const DOWNLOAD_TIMEOUT_MS = 20_000;

/** The file behind an image, from the browser's cache if it is there; null if it cannot be had. */
export async function download(address: string): Promise<Picture | null> {
  try {
    const response = await fetch(address, { cache: "force-cache", signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS) });
    return response.ok ? { method: "original", dataUrl: await toDataUrl(await response.blob()) } : null;
  } catch {
    return null;
  }
}

function toDataUrl(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}
