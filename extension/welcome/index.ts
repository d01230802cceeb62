// The page that opens after the install, and holds the settings and the history.
import { trustListsView } from "../provenance/trust-view";
import { element } from "../shared/dom";
import { ALL_HOSTS } from "../shared/hosts";
import { messageOf } from "../shared/messages";
import { byId, pickShortcut, verdictLabel } from "../shared/page";
import { METHODS } from "../shared/picture";
import { checkHistory, type HistoryEntry, setAutoSite, settings } from "../shared/stored";

const allHosts = byId<HTMLInputElement>("all-hosts");
const keepHistory = byId<HTMLInputElement>("keep-history");

function removal(label: string, subject: string, remove: () => unknown): HTMLElement {
  return Object.assign(element("button", { "aria-label": `${label} ${subject}` }, label), { onclick: remove });
}

function listSites(id: string, sites: string[], remove: (site: string) => unknown): void {
  const item = (site: string) =>
    element(
      "li",
      {},
      site.replace(/\/\*$/, ""),
      removal("Remove", site, () => remove(site)),
    );
  byId(id).replaceChildren(...sites.map(item));
}

function historyRow({ time, verdict, image, page, method }: HistoryEntry): HTMLElement {
  const when = new Date(time).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
  const erase = () =>
    checkHistory.update(({ entries }) => ({ entries: entries.filter((entry) => entry.time !== time) }));
  return element(
    "tr",
    {},
    element("td", {}, when),
    element("td", {}, verdictLabel(verdict)),
    element(
      "td",
      { class: "addresses" },
      element("span", {}, image ?? METHODS[method]),
      element("small", {}, page ?? ""),
    ),
    element("td", {}, removal("Delete", `the check of ${when}`, erase)),
  );
}

async function render(): Promise<void> {
  const { origins = [] } = await chrome.permissions.getAll();
  allHosts.checked = await chrome.permissions.contains(ALL_HOSTS);
  const single = origins.filter((origin) => !ALL_HOSTS.origins.includes(origin));
  listSites("hosts", single, (origin) => chrome.permissions.remove({ origins: [origin] }));

  const chosen = await settings.read();
  keepHistory.checked = chosen.keepHistory;
  listSites("auto-sites", chosen.autoSites, (site) => setAutoSite(site, false));

  byId("history").hidden = false; // so that a history of another version can still be deleted
  const { entries } = await checkHistory.read();
  byId("history").hidden = !entries.length;
  byId("entries").replaceChildren(...entries.map(historyRow));
}

async function refresh(): Promise<void> {
  const problem = await render().then(() => "", messageOf);
  Object.assign(byId("problem"), { hidden: !problem, textContent: problem });
}

allHosts.onchange = () => chrome.permissions[allHosts.checked ? "request" : "remove"](ALL_HOSTS).then(refresh);
keepHistory.onchange = () => settings.update(() => ({ keepHistory: keepHistory.checked }));
byId("erase").onclick = () => checkHistory.erase();
byId("export").onclick = async () => {
  const file = new Blob([JSON.stringify(await checkHistory.read(), null, 2)], { type: "application/json" });
  element("a", { href: URL.createObjectURL(file), download: "second-look-history.json" }).click();
};
for (const change of [chrome.permissions.onAdded, chrome.permissions.onRemoved, chrome.storage.local.onChanged]) {
  change.addListener(refresh);
}

byId("trust").append(trustListsView());
byId("shortcut").textContent = (await pickShortcut()) || "the toolbar button";
await refresh();
