// The toolbar button's popup: the ways in, and the summary of a page scan.
import { element } from "../shared/dom";
import { askEveryFrame, frameOf } from "../shared/frames";
import { accessTo, hostName, webOrigin } from "../shared/hosts";
import { caller, type FromPopup, type ScanSummary, send } from "../shared/messages";
import { byId, pickShortcut, verdictLabel } from "../shared/page";
import { setAutoSite, settings } from "../shared/stored";

const POLL_MS = 500;
const VERDICTS = ["likely_ai", "cant_tell", "likely_real"] as const;

const askBackground = caller<FromPopup>((envelope) => send("fromPopup", envelope));
const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
const tabId = tab?.id ?? -1;
const setScanning = (on: boolean) => askEveryFrame(tabId, (frame) => frame("scan", { on })).then(showSummary);

async function showSummary(): Promise<void> {
  const answers = await askEveryFrame(tabId, (frame) => frame("summary", null));
  const summaries = [...answers.values()].filter((summary) => summary !== null);
  const scanning = summaries.length > 0;
  const count = (state: keyof ScanSummary["counts"]) =>
    summaries.reduce((sum, { counts }) => sum + (counts[state] ?? 0), 0);

  setText("scan", scanning ? "Stop and remove the badges" : "Check all images on this page");
  byId("scan").onclick = () => setScanning(!scanning);
  byId("summary").hidden = !scanning;
  byId("counts").replaceChildren(
    ...VERDICTS.flatMap((verdict) => [
      element("dt", {}, verdictLabel(verdict)),
      element("dd", {}, `${count(verdict)}`),
    ]),
  );
  const notes = [
    [count("queued"), "to go"],
    [count("waiting"), "to be checked once in full view"],
    [count("failed"), "unreadable"],
    [count("repeated"), "seen before"],
  ].flatMap(([number, note]) => (number ? [`${number} ${note}`] : []));
  const checked = VERDICTS.reduce((sum, verdict) => sum + count(verdict), 0);
  setText("progress", `${[`${checked} checked`, ...notes].join(", ")}.`);

  const hosts = [...new Set(summaries.flatMap((summary) => summary.hosts))];
  const allow = byId("allow");
  allow.hidden = !hosts.length;
  allow.title = hosts.map(hostName).join(", ");
  setText("allow", hosts.length > 1 ? `Allow their ${hosts.length} image hosts` : "Allow their image host");
  allow.onclick = async () => (await chrome.permissions.request(accessTo(hosts))) && setScanning(true);
}

/** Unchanged text is left alone, so that a screen reader does not repeat it. */
function setText(id: string, text: string): void {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

async function offerAutoScan(site: string): Promise<void> {
  const box = byId<HTMLInputElement>("auto");
  const access = accessTo([site]);
  box.checked = (await settings.read()).autoSites.includes(site) && (await chrome.permissions.contains(access));
  setText("site", `Check images automatically on ${hostName(site)}`);
  byId("auto-label").hidden = false;
  box.onchange = async () => {
    // Saved first, as Chrome's prompt may close the popup. Without access the choice has no effect.
    await setAutoSite(site, box.checked);
    if (box.checked && !(await chrome.permissions.request(access))) {
      box.checked = false;
      await setAutoSite(site, false);
    }
    await setScanning(box.checked);
  };
}

function openFile(files?: FileList): void {
  const file = files?.[0];
  if (file) askBackground("openPanel", { file, method: "original", address: file.name });
}

document.onpaste = ({ clipboardData }) => openFile(clipboardData?.files);
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  openFile(event.dataTransfer?.files);
};
byId("open").onclick = () => chrome.tabs.create({ url: "panel.html" });
byId("pick").onclick = () => frameOf(tabId)("pick", null).then(() => window.close());
setText("shortcut", await pickShortcut());

try {
  await showSummary();
  setInterval(() => showSummary().catch(() => {}), POLL_MS);
} catch {
  byId("closed").hidden = false;
  byId("pick").disabled = byId("scan").disabled = true;
}
// A choice of site is stored, so none is offered in incognito.
const site = !tab?.incognito && !byId("scan").disabled && webOrigin(tab?.url);
if (site) await offerAutoScan(site);
