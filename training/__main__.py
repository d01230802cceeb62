"""Train a detector. Run the same command again to resume."""

import argparse
from collections import Counter
from pathlib import Path

from forensics.errors import exit_on_error
from training.data.cache import ImageCache
from training.data.manifest import add_data_arguments, load_samples, require_both_labels
from training.data.sample import cap_per_source, fingerprint
from training.loop import train
from training.recipe import RECIPES, load_recipe
from training.run import Run


def main() -> None:
    parser = argparse.ArgumentParser("python -m training", description=__doc__)
    names = ", ".join(sorted(path.stem for path in RECIPES.glob("*.toml")))
    parser.add_argument("recipe", nargs="?", default="tuned", help=f"a TOML file, or one of: {names}")
    parser.add_argument("--out", type=Path, help="the run's folder; default: runs/RECIPE in the cache")
    parser.add_argument("--workers", type=int, default=0, help="processes that prepare batches")
    add_data_arguments(parser)
    arguments = parser.parse_args()

    recipe = load_recipe(arguments.recipe)
    listed = load_samples(arguments.data, arguments.clones)
    images = ImageCache(arguments.cache, recipe.architecture.input_size)
    samples, unreadable = images.fill(
        cap_per_source((s for s in listed if s.split == "train"), recipe.images_per_source)
        + cap_per_source((s for s in listed if s.split == "val"), recipe.validation_images_per_source)
    )
    require_both_labels(samples, "train", "val")
    data = {
        "sha256": fingerprint(samples),
        "images": dict(Counter(f"{s.split} {'ai' if s.is_ai else 'real'}" for s in samples)),
        "training_sources": len({s.source for s in samples if s.split == "train"}),
        "unreadable": unreadable,
    }
    run = Run(arguments.out or arguments.cache / "runs" / recipe.name, recipe, data)
    train(recipe, samples, images, run, arguments.workers)
    print(f"Validation AUROC {run.record['curve'][-1]['val_auroc']:.4f}. Next: python -m export {run.folder}")


if __name__ == "__main__":
    with exit_on_error():
        main()
