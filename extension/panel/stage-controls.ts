// The pointer, the buttons and the keys that move the stage.
import { byId } from "../shared/page";
import { chooseNext, radioGroup } from "./controls";
import type { Shortcut } from "./shortcuts";
import { MODES, type Mode, type Stage } from "./stage";

const ZOOM_STEP = 1.5;
const PAN_STEP = 80;
const PANS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** Calls `changed` whenever the stage needs drawing. */
export function controlStage(stage: Stage, changed: () => void): Shortcut[] {
  followPointer(stage, changed);
  new ResizeObserver(([entry]) => {
    const size = entry?.devicePixelContentBoxSize[0];
    if (!size?.inlineSize) return;
    [stage.canvas.width, stage.canvas.height] = [size.inlineSize, size.blockSize];
    stage.draw();
    changed();
  }).observe(stage.canvas, { box: "device-pixel-content-box" });

  const modes = radioGroup("Comparison", Object.entries(MODES), stage.mode, (mode) => {
    stage.mode = mode as Mode;
    changed();
  });
  byId("modes").append(modes);
  for (const name of ["slider", "overlay"] as const) {
    const input = byId<HTMLInputElement>(name);
    input.valueAsNumber = stage.shares[name] * 100;
    input.oninput = () => {
      stage.shares[name] = input.valueAsNumber / 100;
      changed();
    };
  }

  const buttons: Record<string, () => void> = {
    "zoom-in": () => stage.camera.zoomTo(stage.camera.zoom * ZOOM_STEP),
    "zoom-out": () => stage.camera.zoomTo(stage.camera.zoom / ZOOM_STEP),
    zoom: () => stage.camera.zoomTo(1),
    fit: () => stage.camera.fit(),
    magnifier: () => {
      stage.magnifies = !stage.magnifies;
      byId("magnifier").ariaPressed = String(stage.magnifies);
    },
  };
  for (const [id, action] of Object.entries(buttons)) {
    byId(id).onclick = () => {
      action();
      changed();
    };
  }

  const press = (id: string) => () => byId(id).click();
  return [
    { keys: ["c"], does: "Next way to compare", action: () => chooseNext(modes) },
    { keys: ["+", "="], does: "Zoom in", action: press("zoom-in") },
    { keys: ["-"], does: "Zoom out", action: press("zoom-out") },
    { keys: ["0"], does: "Fit the image", action: press("fit") },
    { keys: ["1"], does: "Actual pixels", action: press("zoom") },
    { keys: ["m"], does: "Magnifier", action: press("magnifier") },
  ];
}

function followPointer(stage: Stage, changed: () => void): void {
  const { canvas } = stage;
  canvas.onpointerdown = ({ pointerId }) => canvas.setPointerCapture(pointerId);
  canvas.onpointermove = (event) => {
    const isDragging = canvas.hasPointerCapture(event.pointerId);
    const [last, point] = [stage.pointer, stage.inPane(event)];
    stage.pointer = point;
    if (isDragging && last) stage.camera.pan(-event.movementX * devicePixelRatio, -event.movementY * devicePixelRatio);
    if (isDragging || stage.magnifies) changed();
  };
  canvas.onpointerleave = () => {
    stage.pointer = null;
    if (stage.magnifies) changed();
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    // A pinch arrives as a wheel with the control key, in much smaller steps.
    const factor = Math.exp(-event.deltaY / (event.ctrlKey ? 100 : 400));
    stage.camera.zoomTo(stage.camera.zoom * factor, stage.inPane(event));
    changed();
  };
  canvas.onkeydown = (event) => {
    const direction = PANS[event.key];
    if (!direction || event.altKey) return;
    event.preventDefault();
    stage.camera.pan(direction[0] * PAN_STEP, direction[1] * PAN_STEP);
    changed();
  };
}

/** Bring the toolbar and the labels into line with the stage. */
export function reflectStage(stage: Stage, isAligned: boolean): void {
  const { x, y } = stage.panes[1];
  byId("stage").dataset.mode = isAligned ? stage.mode : "alone";
  byId("stage").dataset.split = y ? "down" : x ? "across" : "none";
  byId("stage").style.setProperty("--slider", `${stage.shares.slider * 100}%`);
  byId<HTMLFieldSetElement>("modes").disabled = !isAligned;
  byId("strength").hidden = !isAligned || stage.mode !== "overlay";
  byId("zoom").textContent = `${Math.round(stage.camera.zoom * 100)}%`;
}
