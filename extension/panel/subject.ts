// One image under examination: runs the views' graphs over it, a tile at a time. Runs in the worker.
import { Tensor } from "onnxruntime-web/wasm";
import type { Box, Point, Size } from "../shared/geometry";
import { Graph, type Tensors } from "../shared/graph";
import type { Choice, Layer, Note, Stage } from "./contract";
import type { JpegHeader } from "./jpeg-header";
import { cut, tilesIn } from "./tiles";

export type Progress = { share: number } | { notes: Note[]; size: Size };

interface Survey {
  grids: Tensors;
  waiting: Box[];
  total: number;
}

type Numbers = Float32Array | Int16Array | Uint8Array;

const KEPT_SURVEYS = 2; // that of the view on screen, and that of the thumbnail in the making

const graphs = new Map<string, Promise<Graph>>();
export const graphOf = (stage: Stage) => graphs.getOrInsertComputed(stage.file, () => Graph.load("views", stage));

const floats = (values: number[], shape = [values.length]) => new Tensor("float32", values, shape);

export class Subject {
  private readonly facts: Tensors;
  private readonly surveys = new Map<string, Survey>();
  private readonly summaries = new Map<string, { basis: string; tensors: Tensors }>();

  constructor(
    readonly pixels: ImageData,
    { tables, sampling }: JpegHeader,
    private readonly side: number,
    private readonly patches: () => Promise<Tensor>,
  ) {
    const size = floats([pixels.height, pixels.width]);
    this.facts = { size, tables: floats(tables.flat(), [2, 64]), sampling: floats(sampling) };
  }

  /** One short step towards being able to paint. Call it until it gives the notes. */
  async prepare(choice: Choice): Promise<Progress> {
    const { survey, summary } = choice.layer;
    if (summary && !this.summary(choice)) {
      const state = survey && this.surveyOf(survey);
      const tile = state?.waiting.shift();
      if (survey && state && tile) {
        this.join(state.grids, await this.run(survey, this.tile(survey, tile), choice), tile);
        return { share: 1 - (state.waiting.length + 1) / (state.total + 1) };
      }
      const patches: Tensors = "patches" in summary.inputs ? { patches: await this.patches() } : {};
      const tensors = await this.run(summary, { ...state?.grids, ...patches }, choice);
      this.summaries.set(summary.file, { basis: basisOfSummary(choice), tensors });
    }
    const { notes, picture } = this.summary(choice) ?? {};
    const { width, height } = picture ? asImage(picture) : this.pixels;
    return { notes: notes ? shownNotes(choice.layer, notes) : [], size: { width, height } };
  }

  /** A tile of a prepared view, or of the image itself, made smaller by `reduction`. */
  async paint(choice: Choice | null, tile: Box, reduction: number): Promise<ImageBitmap> {
    const summary = choice && this.summary(choice);
    const stage = choice?.layer.paint;
    const painted = stage && (await this.run(stage, { ...summary, ...this.tile(stage, tile) }, choice)).picture;
    const source = painted ?? new Tensor(new Int32Array(this.square(summary?.picture, tile)), [this.side, this.side]);
    const [resizeWidth, resizeHeight] = [Math.ceil(tile.width / reduction), Math.ceil(tile.height / reduction)];
    const options = { resizeWidth, resizeHeight, resizeQuality: "medium" } as const;
    return createImageBitmap(asImage(source), 0, 0, tile.width, tile.height, options);
  }

  private square(picture: Tensor | undefined, { x, y }: Point): ArrayBuffer {
    return cut(picture ? asImage(picture) : this.pixels, x, y, this.side).buffer;
  }

  private summary(choice: Choice): Tensors | undefined {
    const kept = this.summaries.get(choice.layer.summary?.file ?? "");
    return kept?.basis === basisOfSummary(choice) ? kept.tensors : undefined;
  }

  private surveyOf(stage: Stage): Survey {
    const survey = this.surveys.get(stage.file) ?? this.emptySurvey(stage);
    this.surveys.delete(stage.file);
    for (const file of [...this.surveys.keys()].slice(0, 1 - KEPT_SURVEYS)) this.surveys.delete(file);
    this.surveys.set(stage.file, survey);
    return survey;
  }

  private emptySurvey({ outputs }: Stage): Survey {
    const { width, height } = this.pixels;
    const grids: Tensors = {};
    for (const [name, { type, shape }] of Object.entries(outputs)) {
      const [count, , channels] = shape as [number, number, number];
      const [rows, columns] = [Math.ceil((height * count) / this.side), Math.ceil((width * count) / this.side)];
      const Values = { float32: Float32Array, int16: Int16Array }[type] ?? Uint8Array;
      grids[name] = new Tensor(type as Tensor.Type, new Values(rows * columns * channels), [rows, columns, channels]);
    }
    const waiting = tilesIn({ width, height }, this.side);
    return { grids, waiting, total: waiting.length };
  }

  /** Copy a tile's cells into the grids, leaving out those that lie wholly beyond the image. */
  private join(grids: Tensors, outputs: Tensors, tile: Point): void {
    for (const [name, grid] of Object.entries(grids)) {
      const [rows, columns, channels] = grid.dims as [number, number, number];
      const { data, dims } = outputs[name] as Tensor;
      const count = dims[0] as number;
      const [top, left] = [(tile.y / this.side) * count, (tile.x / this.side) * count];
      const length = Math.min(count, columns - left) * channels;
      for (let row = 0; row < Math.min(count, rows - top); row++) {
        const cells = (data as Numbers).subarray(row * count * channels).subarray(0, length);
        (grid.data as Numbers).set(cells, ((top + row) * columns + left) * channels);
      }
    }
  }

  private tile({ halo = 0 }: Stage, { x, y }: Point): Tensors {
    const side = this.side + 2 * halo;
    const from = (start: number) => floats(Array.from({ length: this.side }, (_, index) => start + index));
    return { rgba: new Tensor(cut(this.pixels, x - halo, y - halo, side), [side, side, 4]), x: from(x), y: from(y) };
  }

  private async run(stage: Stage, given: Tensors, { settings }: Choice): Promise<Tensors> {
    const input = (name: string) => given[name] ?? this.facts[name] ?? floats([settings[name] ?? Number.NaN], []);
    return (await graphOf(stage)).run(Object.fromEntries(Object.keys(stage.inputs).map((name) => [name, input(name)])));
  }
}

const basisOfSummary = ({ layer, settings }: Choice) =>
  String([layer.survey?.file, ...Object.keys(layer.summary?.inputs ?? {}).map((name) => settings[name])]);

function asImage({ data, dims }: Tensor): ImageData {
  return new ImageData(new Uint8ClampedArray((data as Int32Array<ArrayBuffer>).buffer), dims[1] as number);
}

function shownNotes(layer: Layer, { data, dims }: Tensor): Note[] {
  const length = dims[1] as number;
  return layer.notes.flatMap((note, row) => {
    const [shown, ...hundredths] = (data as Float32Array).subarray(row * length, (row + 1) * length);
    return shown ? [{ ...note, text: note.text.replaceAll("{}", () => String((hundredths.shift() ?? 0) / 100)) }] : [];
  });
}
