"""List training images that are near-copies of a `val` or `test` image. Run it after adding a source."""

import argparse
import sys

import imagehash
import numpy as np
from PIL import Image

from forensics.errors import exit_on_error
from training.data.cache import ImageCache
from training.data.manifest import add_data_arguments, load_samples

SIZE = 224
MOST_DIFFERING_BITS = 8  # of 64


def main() -> None:
    parser = argparse.ArgumentParser("python -m training.near_copies", description=__doc__)
    add_data_arguments(parser)
    arguments = parser.parse_args()
    images = ImageCache(arguments.cache, SIZE)
    samples, _ = images.fill(load_samples(arguments.data, arguments.clones))

    held_out = [sample for sample in samples if sample.split != "train"]
    hashes = np.array([_hash(Image.fromarray(images.input(sample))) for sample in held_out])
    found = False
    for sample in (sample for sample in samples if sample.split == "train"):
        distances = np.bitwise_count(hashes ^ _hash(Image.fromarray(images.thumbnail(sample, SIZE))))
        if distances.min() <= MOST_DIFFERING_BITS:
            print(f"{sample.name}\t{held_out[distances.argmin()].name}")
            found = True
    sys.exit(int(found))


def _hash(image: Image.Image) -> np.uint64:
    return np.uint64(int(str(imagehash.phash(image)), 16))


if __name__ == "__main__":
    with exit_on_error():
        main()
