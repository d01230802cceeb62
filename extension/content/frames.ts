// This frame's place among the tab's frames.
import type { Box } from "../shared/geometry";
import type { FrameLayout, FramePath } from "../shared/picture";
import { elementsIn, isFrame } from "./elements";

/** -1 for a frame in a shadow tree, which its parent does not list. */
function indexIn(parent: Window, child: Window | null): number {
  return Array.from({ length: parent.length }, (_, index) => parent[index]).indexOf(child ?? undefined);
}

function pathOf(frame: Window): FramePath {
  return frame === frame.parent ? [] : [...pathOf(frame.parent), indexIn(frame.parent, frame)];
}

export const pathOfChild = (frame: HTMLIFrameElement): FramePath => [
  ...pathOf(window),
  indexIn(window, frame.contentWindow),
];

export function contentBox(element: Element): Box {
  const { x, y, width, height } = element.getBoundingClientRect();
  const style = getComputedStyle(element);
  const [left = 0, top = 0, right = 0, bottom = 0] = ["left", "top", "right", "bottom"].map(
    (side) =>
      Number.parseFloat(style.getPropertyValue(`border-${side}-width`)) +
      Number.parseFloat(style.getPropertyValue(`padding-${side}`)),
  );
  return { x: x + left, y: y + top, width: width - left - right, height: height - top - bottom };
}

/** What a capture shows, scroll bars included; less than the window when the user has pinched in. */
export function viewport(): Box {
  const { offsetLeft = 0, offsetTop = 0, scale = 1 } = visualViewport ?? {};
  return { x: offsetLeft, y: offsetTop, width: innerWidth / scale, height: innerHeight / scale };
}

export function layout(withChildren: boolean): FrameLayout {
  const frames = withChildren ? [...elementsIn()].filter(isFrame) : [];
  const children = frames.map((frame) => ({ index: indexIn(window, frame.contentWindow), box: contentBox(frame) }));
  return { path: pathOf(window), viewport: viewport(), children };
}
