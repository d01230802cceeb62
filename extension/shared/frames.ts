// Calls into a tab's frames, from the service worker or the popup.
import { caller, type ToContent } from "./messages";

export const TOP_FRAME = 0;
export type Frame = ReturnType<typeof frameOf>;

/** The content script is injected when first needed, so tabs from before the install work too. */
export function frameOf(tabId: number, frameId = TOP_FRAME) {
  return caller<ToContent>(async (envelope) => {
    const deliver = () => chrome.tabs.sendMessage(tabId, { channel: "content", ...envelope }, { frameId });
    const reply = await deliver().catch(() => null);
    if (reply) return reply;
    const target = { tabId, frameIds: [frameId] };
    await chrome.scripting.executeScript({ target, files: ["content.js"], injectImmediately: true });
    return deliver();
  });
}

/** The answer of each frame that the extension may enter, by frame id. */
export async function askEveryFrame<T>(tabId: number, ask: (frame: Frame) => Promise<T>): Promise<Map<number, T>> {
  const target = { tabId, allFrames: true };
  const frames = await chrome.scripting.executeScript({ target, func: () => {}, injectImmediately: true });
  const answers = await Promise.allSettled(
    frames.map(async ({ frameId }) => [frameId, await ask(frameOf(tabId, frameId))] as const),
  );
  return new Map(answers.flatMap((answer) => (answer.status === "fulfilled" ? [answer.value] : [])));
}
