// Injected on request, perhaps many times into one page; only the first copy listens.
import { answer, type Handlers, listen, type ToContent } from "../shared/messages";
import { hideCard, showCard } from "./card";
import { readPicture, regionOnScreen } from "./read-picture";

const handlers: Handlers<ToContent> = {
  showCard: ({ check, state }) => showCard(check, state),
  readPicture: ({ address }) => readPicture(address),
  async prepareCapture({ address }) {
    await hideCard();
    return regionOnScreen(address);
  },
};

const world = globalThis as { secondLookListening?: boolean };
if (!world.secondLookListening) {
  world.secondLookListening = true;
  listen((envelope) => answer<ToContent>(handlers, envelope));
}
