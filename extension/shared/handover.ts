// Hands a picture to a new panel tab, through memory only.
import type { Picture } from "./picture";

export type Handover = Picture;

const PATIENCE_MS = 20_000;

export async function openPanel(content: Handover | { error: string }): Promise<void> {
  const name = crypto.randomUUID();
  const channel = new BroadcastChannel(name);
  const asked = nextMessage(channel);
  await chrome.tabs.create({ url: `panel.html#${name}` });
  if (await asked) channel.postMessage(content);
  channel.close();
}

/** In the panel: what it was opened with, or null if it was opened empty. */
export async function receiveHandover(): Promise<Handover | { error: string } | null> {
  if (!location.hash) return null;
  const channel = new BroadcastChannel(location.hash.slice(1));
  history.replaceState(null, "", location.pathname);
  channel.postMessage("ready");
  const message = await nextMessage(channel);
  channel.close();
  return message?.data ?? null;
}

function nextMessage(channel: BroadcastChannel): Promise<MessageEvent | null> {
  return new Promise((resolve) => {
    channel.onmessage = resolve;
    setTimeout(resolve, PATIENCE_MS, null);
  });
}
