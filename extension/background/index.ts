// The service worker. It holds no state, so it may sleep at any time between checks.
import { check } from "./check";

const CHECK_IMAGE = "check-image";

chrome.runtime.onInstalled.addListener(() => {
  chrome.contextMenus.create({ id: CHECK_IMAGE, title: "Check image with Second Look", contexts: ["image"] });
});

chrome.contextMenus.onClicked.addListener(({ menuItemId, srcUrl, frameId }, tab) => {
  if (menuItemId !== CHECK_IMAGE || !srcUrl || tab?.id === undefined) return;
  check({ tabId: tab.id, windowId: tab.windowId, frameId: frameId ?? 0, address: srcUrl }).catch(console.warn);
});
