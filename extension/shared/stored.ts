// All that the extension keeps of the user's: the settings, and the history if it is on. Nothing is synced.
import type { Method } from "./picture";
import type { Verdict } from "./verdict";

export interface HistoryEntry {
  time: string;
  page: string | null;
  image: string | null;
  method: Method;
  verdict: Verdict;
  reason: string;
  score: number | null;
  width: number;
  height: number;
}

const VERSION = 1;

class Stored<T extends object> {
  constructor(
    private readonly key: string,
    private readonly defaults: T,
  ) {}

  async read(): Promise<T & { version: number }> {
    const { [this.key]: stored } = await chrome.storage.local.get<Record<string, T & { version: number }>>(this.key);
    if (stored && stored.version !== VERSION) {
      throw new Error(`Another version of Second Look wrote the stored ${this.key}, and this one cannot read it.`);
    }
    return { version: VERSION, ...this.defaults, ...stored };
  }

  async update(change: (current: T) => Partial<T>): Promise<void> {
    await navigator.locks.request(this.key, async () => {
      const current = await this.read();
      await chrome.storage.local.set({ [this.key]: { ...current, ...change(current) } });
    });
  }

  async erase(): Promise<void> {
    await navigator.locks.request(this.key, () => chrome.storage.local.remove(this.key));
  }
}

export const settings = new Stored("settings", { keepHistory: false, autoSites: [] as string[] });
export const checkHistory = new Stored("history", { entries: [] as HistoryEntry[] });

export function setAutoSite(origin: string, on: boolean): Promise<void> {
  return settings.update(({ autoSites }) => ({
    autoSites: [...autoSites.filter((site) => site !== origin), ...(on ? [origin] : [])],
  }));
}
