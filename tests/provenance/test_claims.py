import io
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from forensics.provenance.claims import find_claim, metadata_fields

WORDS = ["Midjourney", "NovelAI", "Made with Google AI", "trainedAlgorithmicMedia", "ComfyUI", "Steps:", "AIGC", "by"]


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=8), min_size=1).map(" ".join))
def test_a_caption_is_no_claim(caption):
    fields = dict.fromkeys(("Description", "ImageDescription", "UserComment", "parameters", "prompt"), caption)
    assert find_claim({**fields, "xmp": f"<dc:description>{caption}</dc:description>"}) is None


@pytest.mark.parametrize("codec", ["JPEG", "PNG", "WEBP", "AVIF"])
def test_prompt_is_read_from_exif_in_any_container(codec):
    exif, file = Image.Exif(), io.BytesIO()
    exif[0x8769] = {0x9286: b"UNICODE\0" + "一只鸭子\nSteps: 9, Sampler: Euler".encode("utf-16-be")}
    Image.new("RGB", (16, 16)).save(file, codec, exif=exif)
    claim = find_claim(metadata_fields(file.getvalue()))
    assert (claim.tool, claim.prompt, claim.settings) == ("Automatic1111", "一只鸭子", "Steps: 9, Sampler: Euler")


def test_an_image_without_a_manifest_does_not_load_the_engine(demo):
    script = f"""
import sys
from pathlib import Path
from forensics.provenance.read import read_provenance
read_provenance(Path({str(demo / "real/cat.jpg")!r}).read_bytes())
print("c2pa" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=demo.parents[1], text=True) == "False\n"
