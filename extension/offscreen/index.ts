// The offscreen document outlives the service worker, and keeps the detector's worker, and so the model, loaded.
import { listen, type Reply } from "../shared/messages";

const worker = new Worker("offscreen-worker.js", { type: "module" });
const crashed = new Promise<Reply>((resolve) => {
  worker.onerror = () => resolve({ error: "The detector stopped working. Restart the browser." });
});

listen((envelope) => {
  const { port1, port2 } = new MessageChannel();
  worker.postMessage(envelope, [port2]);
  const reply = new Promise<Reply>((resolve) => {
    port1.onmessage = ({ data }) => {
      port1.close();
      resolve(data);
    };
  });
  return Promise.race([reply, crashed]);
});
