// Decodes and judges pictures, one at a time, away from the thread that the extension's pages share.
import { decode } from "../shared/decode";
import { Detector } from "../shared/detector";
import { examine } from "../shared/examine";
import { answer, type Envelope, type Handlers, type ToOffscreen } from "../shared/messages";

const loading = Detector.load();

const handlers: Handlers<ToOffscreen> = {
  async warmUp() {
    await loading;
  },

  async examine({ dataUrl, region, method }) {
    const file = await (await fetch(dataUrl)).blob();
    const [detector, pixels] = await Promise.all([loading, decode(file, region)]);
    return examine(detector, pixels, method === "original" ? file : null);
  },
};

let queue = Promise.resolve();
self.onmessage = ({ data, ports }: MessageEvent<Envelope>) => {
  queue = queue.then(async () => ports[0]?.postMessage(await answer<ToOffscreen>(handlers, data)));
};
