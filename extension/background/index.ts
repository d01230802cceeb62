// The service worker. It keeps nothing between checks, so it may sleep at any time.
import { ensureTrustLists } from "../provenance/trust-lists";
import { frameOf, TOP_FRAME } from "../shared/frames";
import { openPanel } from "../shared/handover";
import { accessTo } from "../shared/hosts";
import { answer, type FromContent, type FromPopup, type Handlers, listen } from "../shared/messages";
import type { Target } from "../shared/picture";
import { registerAutoSites, scanIfChosen, scanPage } from "./auto-scan";
import { answerInPanel, check, examineInPanel, glance } from "./check";
import { isTab, type Tab } from "./tab";

type Contexts = chrome.contextMenus.CreateProperties["contexts"];
type Command = { title: string; contexts: Contexts; run(tab: Tab, target: Target): Promise<void> };

const pick = (tab: Tab) => frameOf(tab.id)("pick", null).catch(() => answerInPanel(tab));

/** The context menu. The manifest's keyboard shortcuts go by the same names. */
const COMMANDS: Record<string, Command> = {
  "check-image": { title: "Check image", contexts: ["image", "video"], run: check },
  "open-panel": { title: "Open forensic panel", contexts: ["image", "video"], run: examineInPanel },
  pick: { title: "Pick a picture or an area…", contexts: ["all"], run: pick },
  "scan-page": { title: "Check all images on this page", contexts: ["all"], run: scanPage },
};

function run(name: string, tab: chrome.tabs.Tab | undefined, click?: chrome.contextMenus.OnClickData): void {
  const { frameId = TOP_FRAME, frameUrl = "", srcUrl = "" } = click ?? {};
  const target = { frameId, subject: { address: srcUrl }, frameAddress: frameId === TOP_FRAME ? undefined : frameUrl };
  if (isTab(tab)) COMMANDS[name]?.run(tab, target).catch(console.warn);
}

const fromContent: Handlers<FromContent, { tab: Tab; frameId: number }> = {
  check: ({ subject }, { tab, frameId }) => check(tab, { frameId, subject }),
  glance: ({ handle }, { tab, frameId }) => glance(tab, frameId, handle),
  openPanel,
  pageOpened: (_, { tab }) => scanIfChosen(tab),
  // Chrome shows its prompt only while the click is fresh, so nothing may be awaited before the request.
  async allowHosts({ hosts, target }, { tab }) {
    if (await chrome.permissions.request(accessTo(hosts))) await check(tab, target);
  },
};

listen("fromContent", (envelope, { tab, frameId = TOP_FRAME }) =>
  answer(fromContent, envelope, { tab: tab as Tab, frameId }),
);
listen("fromPopup", (envelope) => answer<FromPopup>({ openPanel }, envelope));

chrome.contextMenus.onClicked.addListener((click, tab) => run(String(click.menuItemId), tab, click));
chrome.commands.onCommand.addListener((name, tab) => run(name, tab));
chrome.storage.local.onChanged.addListener(({ settings }) => settings && registerAutoSites());

chrome.runtime.onStartup.addListener(ensureTrustLists);
chrome.runtime.onInstalled.addListener(ensureTrustLists);
chrome.runtime.onInstalled.addListener(async ({ reason }) => {
  await chrome.contextMenus.removeAll();
  for (const [id, { title, contexts }] of Object.entries(COMMANDS)) chrome.contextMenus.create({ id, title, contexts });
  await chrome.storage.local.setAccessLevel({ accessLevel: "TRUSTED_CONTEXTS" });
  if (reason === "install") await chrome.tabs.create({ url: "welcome.html", active: false });
  await registerAutoSites();
});
