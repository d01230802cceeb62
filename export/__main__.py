"""Turn a finished run into an INT8 ONNX graph and its contract, calibrated on the validation split."""

import argparse
from pathlib import Path

from export.model import export_model
from forensics.errors import exit_on_error
from training.data.cache import ImageCache
from training.data.manifest import add_data_arguments, load_samples, require_both_labels
from training.run import load_model


def main() -> None:
    parser = argparse.ArgumentParser("python -m export", description=__doc__)
    parser.add_argument("run", type=Path, help="the run's folder")
    parser.add_argument("--out", type=Path, help="default: RUN/model; the shipped model is forensics/model")
    parser.add_argument("--threads", type=int, default=0, help="default: one for each core")
    add_data_arguments(parser)
    arguments = parser.parse_args()

    network, record = load_model(arguments.run)
    images = ImageCache(arguments.cache, network.architecture.input_size)
    validation, _ = images.fill([s for s in load_samples(arguments.data, arguments.clones) if s.split == "val"])
    require_both_labels(validation, "val")
    out = arguments.out or arguments.run / "model"
    measured = export_model(network, record, validation, images, out, arguments.threads)["validation"]
    print(f"Validation AUROC {measured['auroc']} (FP32: {measured['auroc_fp32']}). Next: secondlook try --model {out}")


if __name__ == "__main__":
    with exit_on_error():
        main()
