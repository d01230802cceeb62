// Every message, typed by its receiver. A failure travels back as its message and is thrown again.
import type { Region } from "./decode";
import type { Method, Picture } from "./picture";
import type { Finding } from "./verdict";

export type CardState =
  { status: "working" } | { status: "done"; finding: Finding; method: Method } | { status: "failed"; message: string };

export interface ToContent {
  showCard(request: { check: string; state: CardState }): void;
  readPicture(request: { address: string }): Picture | null;
  prepareCapture(request: { address: string }): Region;
}

export interface ToOffscreen {
  warmUp(request: null): void;
  examine(request: Picture): Finding;
}

type Protocol<P> = Record<keyof P, (request: never) => unknown>;
export type Handlers<P extends Protocol<P>> = {
  [K in keyof P]: (request: Parameters<P[K]>[0]) => ReturnType<P[K]> | Promise<ReturnType<P[K]>>;
};
export type Envelope = { type: string; request: unknown };
export type Reply = { value: unknown } | { error: string };

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export function caller<P extends Protocol<P>>(send: (envelope: Envelope) => Promise<Reply>) {
  return async <K extends keyof P & string>(type: K, request: Parameters<P[K]>[0]): Promise<ReturnType<P[K]>> => {
    const reply = await send({ type, request });
    if ("error" in reply) throw new Error(reply.error);
    return reply.value as ReturnType<P[K]>;
  };
}

export async function answer<P extends Protocol<P>>(handlers: Handlers<P>, envelope: Envelope): Promise<Reply> {
  try {
    return { value: await handlers[envelope.type as keyof P](envelope.request as never) };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

/** Answers the extension's own pages and worker. Content scripts run inside sites, and get no answer. */
export function listen(respond: (envelope: Envelope) => Promise<Reply>): void {
  chrome.runtime.onMessage.addListener((envelope: Envelope, sender, sendResponse) => {
    if (sender.id !== chrome.runtime.id || sender.tab) return false;
    respond(envelope).then(sendResponse);
    return true;
  });
}
