// Gets a picture by the best means that works: the frame's download, the extension's, the element's pixels, a capture.
import { askEveryFrame, frameOf, TOP_FRAME } from "../shared/frames";
import { hostOf } from "../shared/hosts";
import type { Candidate, Download, Original, Picture, Reference, Sighting, Target } from "../shared/picture";
import { capture } from "./capture";
import { askOffscreen } from "./offscreen";
import { mayFetch, privilegedFetch } from "./privileged-fetch";
import type { Tab } from "./tab";

export class PictureSearch {
  /** Origins whose access would give a better picture. */
  readonly hosts = new Set<string>();
  private captured?: Promise<Reference["capture"]>;

  private constructor(
    private readonly tab: Tab,
    private readonly asked: boolean,
    readonly frameId: number,
    readonly sighting: Sighting,
  ) {}

  static async begin(tab: Tab, { frameId, subject, frameAddress }: Target, asked: boolean): Promise<PictureSearch> {
    const frame = frameOf(tab.id, frameId);
    if (frameAddress !== undefined && !(await frame("layout", null).catch(() => null))) {
      const whole = await PictureSearch.begin(tab, { frameId: TOP_FRAME, subject: { frameAddress } }, asked);
      if ("address" in subject) await whole.wishFor(subject.address);
      return whole.wishFor(frameAddress);
    }
    const search = new PictureSearch(tab, asked, frameId, await frame("sight", { subject, asked }));
    const embedded = search.sighting.frame;
    if (!embedded || "frameAddress" in subject) return search;
    if (embedded.point) {
      const layouts = await askEveryFrame(tab.id, (each) => each("layout", null));
      const [inner, twin] = [...layouts].filter(([, { path }]) => String(path) === String(embedded.path));
      if (inner && !twin)
        return PictureSearch.begin(tab, { frameId: inner[0], subject: { point: embedded.point } }, asked);
    }
    return search.wishFor(embedded.address);
  }

  /** The first picture that `judge` accepts, with its result; null if there is none. */
  async first<T>(judge: (candidate: Candidate) => Promise<T | null>): Promise<{ picture: Picture; result: T } | null> {
    for await (const candidate of this.candidates()) {
      const result = await judge(candidate);
      if (result !== null) return { picture: candidate.picture, result };
    }
    return null;
  }

  private async *candidates(): AsyncGenerator<Candidate> {
    const { handle, originals, reference, still, referrer } = this.sighting;
    const frame = frameOf(this.tab.id, this.frameId);
    const shown = originals.at(-1);
    if (shown && !reference) {
      // The page shows nothing, so nothing may be judged; but the file can say what is wrong with it.
      if (typeof shown.download !== "string") {
        await askOffscreen("confirm", { picture: { method: "original", file: shown.download.file } });
      }
      throw new Error("The page could not load this image.");
    }

    for (const original of originals) {
      const { address, download, foreign, larger } = original;
      if (typeof download !== "string") yield* this.withReference(original, download, false);
      if (download === "timed out" || !(foreign || download === "failed")) continue;
      // A page could name any address as a larger candidate, so it must first load that as an image itself.
      if (!(await mayFetch(address, this.tab))) {
        await this.wishFor(address);
      } else if (!larger || (await frame("loadsAsImage", { address }))) {
        const fetched = await privilegedFetch(address, this.tab, referrer ?? "", this.asked);
        if (fetched) yield* this.withReference(original, fetched, true);
      }
    }

    const address = shown?.address || undefined;
    const pixels = still ?? (await frame("readPixels", { handle, asked: this.asked }));
    if (pixels) yield { picture: { method: "pixels", file: pixels, address } };
    const screen = await this.capture();
    if (screen) yield { picture: { method: "capture", file: screen.file, region: screen.region, address } };
  }

  /** A file is compared with the element's pixels or, failing that, with the screen. */
  private async *withReference(original: Original, { file, stable }: Download, privileged: boolean) {
    const { address, larger, proven } = original;
    const picture: Picture = { method: "original", file, privileged, address: address || undefined };
    const reference = { ...(this.sighting.reference as Reference) };
    reference.scaled ||= larger;
    if (!reference.sample && !(proven && !privileged)) {
      if (this.asked || !stable) reference.capture = await this.capture();
      if (!reference.capture && !stable) return;
    }
    yield { picture, reference };
  }

  private capture(): Promise<Reference["capture"]> {
    this.captured ??= capture(this.tab, this.frameId, this.sighting.handle, this.asked);
    return this.captured;
  }

  private async wishFor(address: string): Promise<this> {
    const host = hostOf(address);
    if (host && !(await mayFetch(address, this.tab))) this.hosts.add(host);
    return this;
  }
}
