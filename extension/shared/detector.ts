// The shipped detector: pixels in, measurements out.
import { Tensor } from "onnxruntime-web/wasm";
import { bundledFile, Graph, type GraphContract } from "./graph";
import type { Thresholds } from "./verdict";

export interface DetectorContract extends GraphContract {
  thresholds: Thresholds;
}

export type Measurement = Record<"score" | "document" | "contrast", number>;

export class Detector {
  private constructor(
    readonly graph: Graph,
    readonly contract: DetectorContract,
  ) {}

  static async load(): Promise<Detector> {
    const contract: DetectorContract = await (await bundledFile("model/contract.json")).json();
    return new Detector(await Graph.load("model", contract), contract);
  }

  async measure({ data, width, height }: ImageData): Promise<Measurement> {
    const outputs = await this.graph.run({
      rgba: new Tensor("uint8", new Uint8Array(data.buffer), [height, width, 4]),
    });
    const read = (name: keyof Measurement) => {
      const value = outputs[name]?.data[0];
      if (typeof value !== "number") throw new Error(`The model gives no “${name}”.`);
      return value;
    };
    return { score: read("score"), document: read("document"), contrast: read("contrast") };
  }
}
