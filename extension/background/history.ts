import type { Answer } from "../shared/messages";
import { checkHistory, type HistoryEntry, settings } from "../shared/stored";
import type { Tab } from "./tab";

const MOST_ENTRIES = 1000;
const LONGEST_ADDRESS = 2000;

const kept = (address?: string) =>
  address && /^(https?|file):/.test(address) ? address.slice(0, LONGEST_ADDRESS) : null;

export async function remember(tab: Tab, { finding, picture }: Answer): Promise<void> {
  if (tab.incognito || !(await settings.read()).keepHistory) return;
  const { verdict, reason, score, width, height } = finding;
  const source = { time: new Date().toISOString(), page: kept(tab.url), image: kept(picture.address) };
  const entry: HistoryEntry = { ...source, method: picture.method, verdict, reason, score, width, height };
  await checkHistory.update(({ entries }) => ({ entries: [entry, ...entries].slice(0, MOST_ENTRIES) }));
}
