// Fetches an image with the extension's own access. Callers pass only addresses that the page has shown as images.
import { download } from "../shared/download";
import { accessTo, hostOf, webOrigin } from "../shared/hosts";
import type { Download } from "../shared/picture";
import type { Tab } from "./tab";

let lastRule = 0;

/** `activeTab` covers the tab's own origin; anything else needs the user's grant. */
export async function mayFetch(address: string, tab: Tab): Promise<boolean> {
  const host = hostOf(address);
  return host !== null && (host === webOrigin(tab.url) || chrome.permissions.contains(accessTo([host])));
}

export async function privilegedFetch(address: string, tab: Tab, referrer: string, asked: boolean) {
  const fetchFile = async (): Promise<Download | null> => {
    const result = await download(address, {
      // A redirect would let the server choose the address.
      redirect: "error",
      // This worker has the ordinary profile's cookies and cache, which an incognito tab must not touch.
      credentials: asked && !tab.incognito ? "include" : "omit",
      cache: tab.incognito ? "no-store" : "force-cache",
    });
    return typeof result === "string" ? null : result;
  };
  const [origin, from] = [webOrigin(address), webOrigin(referrer)];
  if (!origin || !from) return fetchFile();

  // `fetch` cannot name another site as its referrer, and hosts that forbid hotlinking want one.
  const id = ++lastRule;
  await chrome.declarativeNetRequest.updateSessionRules({
    removeRuleIds: [id],
    addRules: [
      {
        id,
        condition: { initiatorDomains: [chrome.runtime.id], urlFilter: `|${address.split("#")[0]}|` },
        action: { type: "modifyHeaders", requestHeaders: [{ header: "Referer", operation: "set", value: `${from}/` }] },
      },
    ],
  });
  return fetchFile().finally(() => chrome.declarativeNetRequest.updateSessionRules({ removeRuleIds: [id] }));
}
