// The canvas on which the original and a view are compared, with its magnifier. Lengths are in screen pixels.
import { type Box, contains, type Point } from "../shared/geometry";
import { Camera } from "./camera";
import type { Want } from "./scheduler";
import type { Sheet, Sight } from "./sheet";

export const MODES = { beside: "Side by side", slider: "Slider", overlay: "Overlay" };
export type Mode = keyof typeof MODES;

const GAP = 6;
const LENS_RADIUS = 100;
const LENS_POWER = 4;

export class Stage {
  mode: Mode = "beside";
  /** Where the slider stands, and how strong the overlay is. */
  shares = { slider: 0.5, overlay: 0.6 };
  magnifies = false;
  /** In its pane; null when the pointer is elsewhere, and the magnifier then rests in the middle. */
  pointer: Point | null = null;
  private original: Sheet | null = null;
  private view: Sheet | null = null;
  private cameras = { aligned: new Camera(), alone: new Camera() };

  constructor(readonly canvas: HTMLCanvasElement) {}

  /** Without the original, the view is shown alone, by a camera of its own. */
  show(view: Sheet | null, original: Sheet | null): void {
    if (view !== this.view) this.view?.tidy();
    [this.view, this.original] = [view, original];
  }

  reset(): void {
    this.show(null, null);
    this.cameras = { aligned: new Camera(), alone: new Camera() };
  }

  get camera(): Camera {
    const camera = this.cameras[this.original ? "aligned" : "alone"];
    if (this.view) camera.frame(this.view.size, this.panes[0]);
    return camera;
  }

  /** The original's and the view's: across or down, whichever shows the image larger. */
  get panes(): [Box, Box] {
    const whole = { x: 0, y: 0, width: this.canvas.width, height: this.canvas.height };
    if (!this.original || this.mode !== "beside") return [whole, whole];
    const { size } = this.original;
    const wide = { ...whole, height: Math.max(Math.floor((whole.height - GAP) / 2), 1) };
    const tall = { ...whole, width: Math.max(Math.floor((whole.width - GAP) / 2), 1) };
    const zoom = (pane: Box) => Math.min(pane.width / size.width, pane.height / size.height);
    return zoom(tall) >= zoom(wide)
      ? [tall, { ...tall, x: tall.width + GAP }]
      : [wide, { ...wide, y: wide.height + GAP }];
  }

  inPane({ offsetX, offsetY }: MouseEvent): Point {
    const point = { x: offsetX * devicePixelRatio, y: offsetY * devicePixelRatio };
    const second = this.panes[1];
    return contains(second, point) ? { x: point.x - second.x, y: point.y - second.y } : point;
  }

  wants(): Want[] {
    const sheets = [this.original, this.view].filter((sheet) => sheet !== null);
    const sights = this.magnifies ? [this.lens.sight, this.sight] : [this.sight];
    for (const sheet of sheets) sheet.tidy(...sights);
    return sights.flatMap((sight) => sheets.map((sheet): Want => [sheet, sight]));
  }

  draw(): void {
    const context = this.canvas.getContext("2d") as CanvasRenderingContext2D;
    const { width, height } = this.canvas;
    const [first, second] = this.panes;
    const divide = this.original && this.mode === "slider" ? Math.round(this.shares.slider * width) : 0;
    const layers = [
      { sheet: this.original, pane: first, clip: divide ? { ...first, width: divide } : first, alpha: 1 },
      {
        sheet: this.view,
        pane: second,
        clip: divide ? { x: divide, y: 0, width, height } : second,
        alpha: this.original && this.mode === "overlay" ? this.shares.overlay : 1,
      },
    ];
    context.reset();
    for (const isLens of this.magnifies ? [false, true] : [false]) {
      for (const { sheet, pane, clip, alpha } of layers) {
        context.save();
        context.beginPath();
        context.rect(clip.x, clip.y, clip.width, clip.height);
        context.clip();
        context.globalAlpha = alpha;
        if (sheet && isLens) this.drawLens(context, sheet, pane);
        else sheet?.draw(context, this.sight, pane.x, pane.y);
        context.restore();
      }
    }
  }

  private get sight(): Sight {
    const { area, zoom } = this.camera;
    return { area, scale: zoom };
  }

  private get lens(): { centre: Point; radius: number; sight: Sight } {
    const [{ width, height }] = this.panes;
    const [centre, radius] = [this.pointer ?? { x: width / 2, y: height / 2 }, LENS_RADIUS * devicePixelRatio];
    const scale = Math.max(this.camera.zoom * LENS_POWER, 2);
    const [{ x, y }, reach] = [this.camera.pointAt(centre), radius / scale];
    return {
      centre,
      radius,
      sight: { area: { x: x - reach, y: y - reach, width: 2 * reach, height: 2 * reach }, scale },
    };
  }

  private drawLens(context: CanvasRenderingContext2D, sheet: Sheet, pane: Box): void {
    const { centre, radius, sight } = this.lens;
    const [x, y] = [pane.x + centre.x, pane.y + centre.y];
    const ring = new Path2D();
    ring.arc(x, y, radius, 0, 2 * Math.PI);
    context.clip(ring);
    if (context.globalAlpha === 1) context.fill(ring);
    sheet.draw(context, sight, x - radius, y - radius);
    [context.strokeStyle, context.lineWidth] = ["white", 4 * devicePixelRatio];
    context.stroke(ring);
  }
}
