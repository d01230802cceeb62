"""Finding images in folders, and writing files that survive a kill."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image, UnidentifiedImageError

from .decode import FORMATS

IMAGE_SUFFIXES = {suffix for suffix, name in Image.registered_extensions().items() if name in FORMATS}


def find_images(paths: Iterable[Path]) -> Iterator[Path]:
    """Each named file, and the images under each named folder. Links to folders inside are not followed."""
    for path in paths:
        if not path.is_dir():
            yield path
            continue
        for folder, subfolders, names in os.walk(path):
            subfolders.sort()
            files = (Path(folder, name) for name in sorted(names) if not name.startswith("."))
            yield from filter(_is_meant_as_image, files)


def _is_meant_as_image(file: Path) -> bool:
    if not file.is_file():
        return False
    if file.suffix.lower() in IMAGE_SUFFIXES:
        return True
    try:
        with Image.open(file, formats=FORMATS):
            return True
    except (UnidentifiedImageError, OSError):
        return False


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to. `path` is replaced only once that is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
