// Lets the user click a picture or drag an area, on pages where a right-click finds neither.
import { element } from "../shared/dom";
import { type Box, overlap, type Point } from "../shared/geometry";
import type { Subject } from "../shared/picture";
import { askBackground } from "./background";
import { elementsIn, picturesAt, showsPicture } from "./elements";
import { viewport } from "./frames";
import { handleOf } from "./handles";
import { Layer, moveTo } from "./layer";
import styles from "./picker.css";

const SHORTEST_DRAG = 8;
const SMALLEST_PICTURE = 48;
const STEPS: Record<string, number> = { Tab: 1, ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

let open: Layer | undefined;

export function pick(): void {
  open?.remove();
  const layer = new Layer("picker", styles);
  open = layer;
  const outline = element("div", { class: "outline", hidden: "" });
  const keys = element("small", { role: "status" }, "Or choose with Tab and Enter. Esc cancels.");
  const overlay = element(
    "div",
    {
      class: "picker",
      popover: "manual",
      role: "application",
      "aria-label": "Pick a picture",
      lang: "en",
      tabindex: "-1",
    },
    outline,
    element("p", { class: "hint themed" }, element("b", {}, "Click a picture, or drag a box around it"), keys),
  );
  layer.root.append(overlay);
  overlay.showPopover();
  overlay.focus({ preventScroll: true });

  const mark = (box?: Box | null) => {
    outline.hidden = !box;
    if (box) moveTo(outline, box);
  };
  const choose = (subject: Subject) => {
    layer.remove();
    askBackground("check", { subject });
  };
  const claim = (event: Event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };

  let start: Point | undefined;
  layer.on("pointerdown", (event) => {
    claim(event);
    if (event.button === 0) start = { x: event.x, y: event.y };
    overlay.setPointerCapture(event.pointerId);
  });
  layer.on("pointermove", ({ x, y }) =>
    mark(dragged(start, { x, y }) ?? picturesAt({ x, y })[0]?.getBoundingClientRect()),
  );
  layer.on("pointerup", (event) => {
    claim(event);
    if (!start) return layer.remove();
    const point = { x: event.x, y: event.y };
    const area = dragged(start, point);
    start = undefined;
    if (area) choose({ area });
    else if (picturesAt(point).length) choose({ point });
    else keys.textContent = "No picture was found there. Drag a box around it.";
  });

  let chosen: Element | undefined;
  layer.on("keydown", (event) => {
    const step = STEPS[event.key];
    if (event.key === "Escape") layer.remove();
    else if (event.key === "Enter" && chosen) choose(handleOf(chosen));
    else if (step) {
      const pictures = picturesInView();
      const next = chosen ? pictures.indexOf(chosen) + (event.shiftKey ? -step : step) : 0;
      chosen = pictures.at(next % pictures.length);
      mark(chosen?.getBoundingClientRect());
      const name = (chosen instanceof HTMLImageElement && chosen.alt.slice(0, 80)) || "no description";
      keys.textContent = chosen
        ? `Picture ${pictures.indexOf(chosen) + 1} of ${pictures.length}: ${name}. Enter checks it.`
        : "No picture is in view. Esc cancels.";
    } else return;
    claim(event);
  });
}

function dragged(from: Point | undefined, to: Point): Box | null {
  if (!from) return null;
  const [width, height] = [Math.abs(to.x - from.x), Math.abs(to.y - from.y)];
  if (Math.min(width, height) < SHORTEST_DRAG) return null;
  return { x: Math.min(from.x, to.x), y: Math.min(from.y, to.y), width, height };
}

function picturesInView(): Element[] {
  return [...elementsIn()].filter((candidate) => {
    const { width, height } = overlap(candidate.getBoundingClientRect(), viewport());
    return Math.min(width, height) >= SMALLEST_PICTURE && showsPicture(candidate);
  });
}
