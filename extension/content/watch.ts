// Reports every element of the page, now and as it changes, in slices too short to hold the page up.
import { elementsIn, shadowRootOf } from "./elements";

const SLICE_MS = 5;

export function watchElements(visit: (element: Element) => void, signal: AbortSignal): void {
  const [subtrees, singles] = [new Set<Node>(), new Set<Element>()];
  const watched = new WeakSet<Node>();
  let working = false;

  const changes = new MutationObserver((records) => {
    for (const { type, target, addedNodes } of records) {
      if (type === "attributes") singles.add(target as Element);
      for (const node of addedNodes) if (node instanceof Element) subtrees.add(node);
    }
    work();
  });
  signal.addEventListener("abort", () => changes.disconnect());

  function watch(root: Document | ShadowRoot): void {
    watched.add(root);
    changes.observe(root, { subtree: true, childList: true, attributeFilter: ["src", "srcset", "style", "class"] });
    root.addEventListener("load", ({ target }) => target instanceof Element && visit(target), {
      capture: true,
      signal,
    });
  }

  function* pending(): Generator<Element> {
    while (subtrees.size + singles.size) {
      for (const root of subtrees) if (subtrees.delete(root)) yield* elementsIn(root);
      for (const element of singles) if (singles.delete(element)) yield element;
    }
  }

  async function work(): Promise<void> {
    if (working) return;
    working = true;
    let deadline = 0;
    for (const element of pending()) {
      if (performance.now() > deadline) {
        await new Promise((idle) => requestIdleCallback(idle, { timeout: 50 }));
        deadline = performance.now() + SLICE_MS;
      }
      if (signal.aborted) return;
      const shadow = shadowRootOf(element);
      if (shadow && !watched.has(shadow)) watch(shadow);
      visit(element);
    }
    working = false;
  }

  watch(document);
  subtrees.add(document);
  work();
}
