// One check, from the click to the card.
import { type CardState, caller, messageOf, type ToContent } from "../shared/messages";
import { download, type Picture } from "../shared/picture";
import { askOffscreen } from "./offscreen";

export interface Target {
  tabId: number;
  windowId: number;
  frameId: number;
  address: string;
}

const TOP_FRAME = 0;

export async function check(target: Target): Promise<void> {
  // The model loads while the picture is fetched; if that fails, `examine` says so.
  askOffscreen("warmUp", null).catch(() => {});

  const page = await connect(target.tabId, TOP_FRAME);
  const id = crypto.randomUUID();
  const show = (state: CardState) => page("showCard", { check: id, state });
  await show({ status: "working" });
  try {
    const picture = await getPicture(target, page);
    await show({ status: "done", finding: await askOffscreen("examine", picture), method: picture.method });
  } catch (error) {
    await show({ status: "failed", message: messageOf(error) });
  }
}

type Frame = Awaited<ReturnType<typeof connect>>;

async function connect(tabId: number, frameId: number) {
  const [injected] = await chrome.scripting.executeScript({
    target: { tabId, frameIds: [frameId] },
    files: ["content.js"],
    injectImmediately: true,
  });
  // Addressed to the document, so that nothing reaches the next page if the tab navigates.
  return caller<ToContent>((envelope) =>
    chrome.tabs.sendMessage(tabId, envelope, { documentId: injected?.documentId }),
  );
}

async function getPicture({ tabId, windowId, frameId, address }: Target, page: Frame): Promise<Picture> {
  const frame = frameId === TOP_FRAME ? page : await connect(tabId, frameId).catch(() => null);
  const picture = (await frame?.("readPicture", { address })) ?? (await download(address));
  if (picture) return picture;
  if (frame !== page) throw new Error("This embedded page does not share its image. Open the image in a new tab.");
  const region = await page("prepareCapture", { address });
  return { method: "capture", dataUrl: await chrome.tabs.captureVisibleTab(windowId, { format: "png" }), region };
}
