// Numbers by which the service worker names elements. A number lapses when its element shows another picture.
import type { Handle } from "../shared/picture";
import { addressOf } from "./elements";

const numbers = new WeakMap<Element, { number: number; address: string }>();
const elements = new Map<number, WeakRef<Element>>();
const collected = new FinalizationRegistry<number>((number) => elements.delete(number));
// A random start, so that a number from the tab's previous page names nothing here.
let last = Math.floor(Math.random() * 2 ** 48);

export function handleOf(element: Element): { element: number } {
  const address = addressOf(element);
  let known = numbers.get(element);
  if (known?.address !== address) {
    if (known) elements.delete(known.number);
    known = { number: ++last, address };
    numbers.set(element, known);
    elements.set(known.number, new WeakRef(element));
    collected.register(element, known.number);
  }
  return { element: known.number };
}

export function elementOf(handle: Exclude<Handle, { area: unknown }>): Element {
  const element = elements.get(handle.element)?.deref();
  if (element?.isConnected && handleOf(element).element === handle.element) return element;
  throw new Error("The page changed the image during the check. Try again.");
}
