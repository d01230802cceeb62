"""The measurements of `eval.views` reward what they should."""

from random import Random

import numpy as np
import pytest
from PIL import Image, ImageChops, ImageDraw, ImageFont

from eval import edits
from eval.view_cases import PHOTO_EDITS, given_cases
from eval.views import localisation
from forensics.errors import SecondLookError


@pytest.fixture
def photos(demo):
    return [Image.open(demo / "real" / name).convert("RGB").resize((520, 400)) for name in ("coffee.jpg", "cat.jpg")]


def assert_changed_only_within_the_mask(image, edit):
    changed = np.asarray(ImageChops.difference(image, edit.image)).any(2)
    assert changed.any() and not changed[np.asarray(edit.mask) == 0].any()


@pytest.mark.parametrize("kind", ["Splice", "Copy-move", "Erased"])
def test_an_edit_lies_within_its_mask(photos, kind):
    assert_changed_only_within_the_mask(photos[0], PHOTO_EDITS[kind](*photos, Random(0)))


def test_an_amount_replaces_a_word_and_needs_one():
    slip = Image.new("RGB", (400, 200), "white")
    assert edits.change_amount(slip, Random(0)) is None
    ImageDraw.Draw(slip).text((280, 90), "148.50", "black", ImageFont.load_default(22), stroke_width=0.3)
    edit = edits.change_amount(slip, Random(0))
    assert_changed_only_within_the_mask(slip, edit)
    assert edit.mask.getpixel((310, 103)) == 255


def test_a_view_scores_high_on_its_edit_and_at_chance_on_the_twin(photos, detector, tmp_path):
    for folder, image in zip(
        ("real", "forgery", "mask"), (photos[1], *edits.copy_move(photos[1], Random(0))), strict=True
    ):
        with pytest.raises(SecondLookError, match="same file names"):
            given_cases(tmp_path)
        (tmp_path / folder).mkdir()
        image.save(tmp_path / folder / "1.png")
    [(edited, resaved, twin)] = localisation(given_cases(tmp_path), [("clone", "matches")], detector).values()
    assert min(edited, resaved) > 0.85 and twin == 0.5
