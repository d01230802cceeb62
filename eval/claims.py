"""List the real images whose metadata is read as saying AI, and time the reading of provenance."""

import argparse
import sys
import time

from tqdm import tqdm

from eval.selection import add_selection_arguments, selected_samples
from forensics.errors import ImageError, exit_on_error
from forensics.provenance.read import read_provenance


def main() -> None:
    parser = argparse.ArgumentParser("python -m eval.claims", description=__doc__)
    add_selection_arguments(parser)
    claims, seconds = 0, []
    for sample in tqdm([s for s in selected_samples(parser.parse_args()) if not s.is_ai], "Reading", unit="image"):
        try:
            data = sample.read()
        except ImageError as error:
            tqdm.write(f"Left out {sample.name}: {error}", sys.stderr)
            continue
        start = time.thread_time()
        provenance = read_provenance(data)
        seconds.append(time.thread_time() - start)
        if provenance.says_ai:
            claims += 1
            tqdm.write(f"{sample.name}: {provenance.generator}")
    print(f"{claims} claims in {len(seconds)} real images; {1000 * sum(seconds) / len(seconds):.2f} ms of CPU each.")


if __name__ == "__main__":
    with exit_on_error():
        main()
