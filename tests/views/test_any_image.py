"""What holds for every view, whatever the image."""

import io
import re

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PIL import Image

from eval.edits import saved
from export.views import export_views
from forensics.errors import ImageError
from forensics.viewing import Subject, read_views
from forensics.views import BUILT_VIEWS, NAMES


def noise(width, height, spread=255, seed=0):
    return Image.fromarray(np.random.default_rng(seed).integers(0, spread, (height, width, 3), np.uint8, True))


@pytest.mark.parametrize("name", NAMES)
def test_a_view_explains_itself_in_two_or_three_sentences(name):
    view = read_views()["views"][name]
    assert len(re.findall(r"\.( |$)", f"{view['look_for']} {view['innocent']}")) in (2, 3)
    assert view["title"] and view["record"]
    used = {setting for layer in view["layers"] for setting in layer["settings"]}
    assert used == {setting["name"] for setting in view["settings"]}


@settings(max_examples=8)
@given(st.integers(1, 530), st.integers(1, 40), st.sampled_from([0, 3, 255]), st.sampled_from(["minimum", "maximum"]))
@example(1, 1, 0, "minimum")
@example(513, 9, 255, "maximum")
def test_every_layer_paints_any_image_at_its_own_size(detector, width, height, spread, extreme):
    subject = Subject(saved(noise(width, height, spread), 80), detector, threads=1)
    for name, view in read_views()["views"].items():
        chosen = {setting["name"]: setting[extreme] for setting in view["settings"]}
        for layer in view["layers"]:
            rendering = subject.render(name, layer["name"], **chosen)
            assert rendering.image.size == (width, height) or name == "spectrum"
            assert not any("{" in note["text"] for note in rendering.notes)


@pytest.mark.parametrize("view", [("ela", "colour"), ("noise", "residual"), ("gradient",), ("highlights",)])
def test_tiles_leave_no_seam(view):
    image = noise(640, 640)
    whole = Subject(saved(image)).render(*view).image.crop((416, 416, 608, 608))
    within_one_tile = Subject(saved(image.crop((384, 384, 640, 640)))).render(*view).image.crop((32, 32, 224, 224))
    assert whole.tobytes() == within_one_tile.tobytes()


def test_views_are_upright():
    image, file, exif = noise(60, 40), io.BytesIO(), Image.Exif()
    exif[0x0112] = 6
    image.save(file, "PNG", exif=exif)
    shown = Subject(file.getvalue()).render("levels", "plain").image
    assert shown.tobytes() == image.transpose(Image.Transpose.ROTATE_270).tobytes()


def test_an_image_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("forensics.viewing.load_rules", lambda name: {"max_megapixels": 0.001, "too_large": "{} MP"})
    with pytest.raises(ImageError, match=r"0\.001 MP"):
        Subject(saved(noise(40, 40)))


def test_the_graphs_are_the_same_at_every_build(tmp_path):
    export_views(tmp_path / "views")
    assert (tmp_path / "views" / "contract.json").read_bytes() == (BUILT_VIEWS / "contract.json").read_bytes()
