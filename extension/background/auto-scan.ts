// Automatic checking. Only the sites that the user chose and allowed get a script as they load.
import { askEveryFrame } from "../shared/frames";
import { accessTo, webOrigin } from "../shared/hosts";
import { settings } from "../shared/stored";
import type { Tab } from "./tab";

export async function scanPage(tab: Tab): Promise<void> {
  await askEveryFrame(tab.id, (frame) => frame("scan", { on: true }));
}

export async function scanIfChosen(tab: Tab): Promise<void> {
  if ((await settings.read()).autoSites.includes(webOrigin(tab.url) ?? "")) await scanPage(tab);
}

/** Chrome runs a registered script only where the extension also has access. */
export async function registerAutoSites(): Promise<void> {
  await navigator.locks.request("auto-sites", async () => {
    const { autoSites } = await settings.read();
    await chrome.scripting.unregisterContentScripts();
    if (!autoSites.length) return;
    const matches = accessTo(autoSites).origins;
    await chrome.scripting.registerContentScripts([{ id: "autoscan", js: ["autoscan.js"], matches }]);
  });
}
