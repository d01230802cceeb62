// Decodes and judges pictures, one at a time, away from the thread that the extension's pages share.
import { crop, paint } from "../shared/decode";
import { Detector } from "../shared/detector";
import { examine } from "../shared/examine";
import { areaOf, pixelBox, WHOLE } from "../shared/geometry";
import { sha256 } from "../shared/graph";
import { answer, type Handlers, type ToOffscreen } from "../shared/messages";
import type { Picture } from "../shared/picture";
import type { Finding, Verdict } from "../shared/verdict";
import { serve } from "../shared/worker";
import { openIfOnScreen } from "./on-screen";
import { unaskedVerdict } from "./unasked";

/** Each pixel costs 12 bytes on its way into the graph, so a larger image is halved first. */
const MOST_PIXELS = 64e6;
const MOST_REMEMBERED = 5000;

const loading = Detector.load();
const verdictsByHash = new Map<string, Verdict>();

async function judge(image: ImageBitmap, { file, method, region = WHOLE }: Picture): Promise<Finding> {
  const box = pixelBox(region, image);
  const { width, height } = box;
  const half = { width: Math.ceil(width / 2), height: Math.ceil(height / 2) };
  const pixels = areaOf(box) > MOST_PIXELS ? paint(image, half, box, true) : crop(image, region);
  image.close();
  return { ...(await examine(await loading, pixels, method === "original" ? file : null)), width, height };
}

const handlers: Handlers<ToOffscreen> = {
  warmUp() {}, // starting this worker is what loads the model

  async confirm(candidate) {
    using image = await openIfOnScreen(candidate);
    return image && true;
  },

  async examine(candidate) {
    using image = await openIfOnScreen(candidate);
    return image && (await judge(image, candidate.picture));
  },

  async glance(candidate) {
    using image = await openIfOnScreen(candidate);
    if (!image) return null;
    const { file, region } = candidate.picture;
    const hash = await sha256(region ? crop(image, region).data : await file.arrayBuffer());
    const known = verdictsByHash.get(hash);
    const verdict = known ?? unaskedVerdict(await judge(image, candidate.picture));
    if (verdictsByHash.size >= MOST_REMEMBERED) verdictsByHash.clear();
    verdictsByHash.set(hash, verdict);
    return { verdict, repeated: Boolean(known) };
  },
};

serve((envelope) => answer<ToOffscreen>(handlers, envelope));
