"""What `views` and `report` share: the image, and the choice of views, layers and settings."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..atomic import replacing
from ..errors import SecondLookError
from ..viewing import Rendering, Subject, read_views
from ..views import NAMES
from .options import add_model_option


def add_view_arguments(parser: argparse.ArgumentParser, out: str) -> None:
    parser.add_argument("image", type=Path, metavar="IMAGE")
    parser.add_argument("--out", type=Path, required=True, metavar=out)
    parser.add_argument("--views", nargs="+", choices=NAMES, default=NAMES, metavar="NAME", help=", ".join(NAMES))
    parser.add_argument(
        "--set",
        type=_setting,
        action="append",
        default=[],
        metavar="VIEW.SETTING=VALUE",
        help="such as ela.quality=75 or noise.layer=residual; may be repeated",
    )
    add_model_option(parser)


def _setting(text: str) -> tuple[str, str, Any]:
    target, _, value = text.lower().partition("=")
    view_name, _, name = target.partition(".")
    if view_name not in NAMES:
        raise argparse.ArgumentTypeError(f"the views are {', '.join(NAMES)}")
    view = read_views()["views"][view_name]
    settings = {setting["name"]: setting for setting in view["settings"]}
    if name == "layer":
        if value not in (layers := [layer["name"] for layer in view["layers"]]):
            raise argparse.ArgumentTypeError(f"the layers of {view_name} are {', '.join(layers)}")
        return view_name, "layer_name", value
    if name not in settings:
        raise argparse.ArgumentTypeError(f"{view_name} has {', '.join(['layer', *settings])}")

    low, high, step = (settings[name][part] for part in ("minimum", "maximum", "step"))
    words = [word.lower() for word in settings[name]["names"]]
    allowed = {f"{low + count * step:g}": low + count * step for count in range(round((high - low) / step) + 1)}
    allowed |= {word: low + count for count, word in enumerate(words)}
    if value not in allowed:
        raise argparse.ArgumentTypeError(f"{target} is {', '.join([*words, f'{low} to {high} in steps of {step}'])}")
    return view_name, name, allowed[value]


@contextmanager
def writing(path: Path, image: Path) -> Iterator[Path]:
    try:
        if path.exists() and path.samefile(image):
            raise SecondLookError(f"{path} is the image itself. Choose another --out.")
        with replacing(path) as partial:
            yield partial
    except (OSError, ValueError) as error:
        raise SecondLookError(f"Cannot write {path}: {error}") from error


def render_chosen(subject: Subject, arguments: argparse.Namespace) -> Iterator[Rendering]:
    for name in tqdm(dict.fromkeys(arguments.views), unit="view", leave=False, disable=None):
        yield subject.render(name, **{setting: value for view, setting, value in arguments.set if view == name})
