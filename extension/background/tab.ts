export type Tab = chrome.tabs.Tab & { id: number };

export const isTab = (tab?: chrome.tabs.Tab): tab is Tab => (tab?.id ?? -1) >= 0;
