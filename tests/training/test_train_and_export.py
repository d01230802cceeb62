"""The whole path on a tiny backbone: folders, training, a kill, export, and a verdict."""

import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from transformers import Dinov2Config, Dinov2Model

from export import model as exporting
from export.smoothing import smooth
from forensics.detector import Detector
from forensics.errors import ModelError, SecondLookError
from forensics.examine import examine_file
from training.data.cache import ImageCache
from training.data.manifest import load_samples
from training.recipe import load_recipe
from training.run import Run, load_model

ROOT = Path(__file__).parents[2]
RECIPE = """
[architecture]
backbone = {backbone}
input_size = 56
read_blocks = [1, 2]
pools = ["class", "mean", "deviation"]
hidden_units = 8
dropout = 0.1
[[stages]]
steps = 60
batch_size = 16
head_rate = 1e-2
[[stages]]
steps = 40
batch_size = 8
tuned_blocks = 1
tokens = 12
averaging = 0.9
validations = 10
"""


def command(module, folder, *words):
    return [sys.executable, "-m", module, *words, "--data", folder / "images", "--cache", folder / "cache"]


def train(folder, name):
    return command("training", folder, folder / "tiny.toml", "--out", folder / name)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds a finished run. Its real images are coarse blocks, and its generated ones smooth."""
    folder, rng = tmp_path_factory.mktemp("training"), np.random.default_rng(0)
    for label, cells, resampling in (("Real", 25, Image.Resampling.NEAREST), ("ai", 2, Image.Resampling.BICUBIC)):
        (folder / "images" / label).mkdir(parents=True)
        for number in range(60):
            picture = Image.fromarray(rng.integers(0, 256, (cells, cells, 3), np.uint8)).resize((150, 150), resampling)
            picture.save(folder / "images" / label / f"{number}.PNG")
    (folder / "images" / "ai" / "broken.jpg").write_text("not a picture")
    torch.manual_seed(0)
    config = Dinov2Config(hidden_size=32, num_hidden_layers=2, num_attention_heads=2, image_size=70, patch_size=14)
    Dinov2Model(config).save_pretrained(folder / "backbone")
    (folder / "tiny.toml").write_text(RECIPE.format(backbone=json.dumps(str(folder / "backbone"))))
    subprocess.run(train(folder, "whole"), cwd=ROOT, check=True)
    return folder


@pytest.fixture
def export(folder, tmp_path):
    images = ImageCache(folder / "cache", 56)
    validation, _ = images.fill([sample for sample in load_samples(folder / "images", folder) if sample.split == "val"])
    return lambda: exporting.export_model(*load_model(folder / "whole"), validation, images, tmp_path / "model")


def test_the_record_has_the_curve_and_names_the_unreadable_file(folder):
    record = json.loads((folder / "whole" / "run.json").read_text())
    assert [Path(name).name for name in record["data"]["unreadable"]] == ["broken.jpg"]
    assert record["curve"][-1]["val_auroc"] > 0.95
    assert record["recipe"]["stages"][1]["tokens"] == 12


def test_a_killed_run_resumes_to_the_same_weights(folder):
    record = folder / "killed" / "run.json"
    with subprocess.Popen(train(folder, "killed"), cwd=ROOT) as process:
        while process.poll() is None and not (record.exists() and '"stage": 2' in record.read_text()):
            time.sleep(0.005)
        process.kill()
    assert not (folder / "killed" / "model.pt").exists()
    subprocess.run(train(folder, "killed"), cwd=ROOT, check=True)
    whole, resumed = (load_model(folder / name)[0].state_dict() for name in ("whole", "killed"))
    torch.testing.assert_close(resumed, whole, rtol=0, atol=0)


def test_a_run_is_not_resumed_on_other_data(folder):
    with pytest.raises(SecondLookError, match="another recipe or other data"):
        Run(folder / "whole", load_recipe(str(folder / "tiny.toml")), {"sha256": "other"}).resume()


def test_smoothing_leaves_the_function_unchanged(folder):
    network, _ = load_model(folder / "whole")
    pixels = torch.randint(0, 256, (6, 56, 56, 4), dtype=torch.uint8, generator=torch.Generator().manual_seed(0))
    before = network(pixels)
    smooth(network, pixels[:3])
    torch.testing.assert_close(network(pixels), before, rtol=1e-3, atol=1e-3)


def test_the_exported_model_gives_verdicts_and_names_no_local_path(folder):
    subprocess.run(command("export", folder, folder / "whole"), cwd=ROOT, check=True)
    detector = Detector(folder / "whole" / "model")
    verdicts = [examine_file(folder / "images" / label / "0.PNG", detector).verdict for label in ("Real", "ai")]
    assert verdicts == ["likely_real", "likely_ai"]
    assert str(ROOT).encode() not in (folder / "whole" / "model" / "detector.onnx").read_bytes()


def test_export_refuses_when_int8_costs_accuracy(export, monkeypatch, tmp_path):
    run_singly = exporting._run_singly

    def worse_in_int8(graph, samples, images, title, threads):
        logits, documents = run_singly(graph, samples, images, title, threads)
        return -logits if title == "INT8" else logits, documents

    monkeypatch.setattr(exporting, "_run_singly", worse_in_int8)
    with pytest.raises(SecondLookError, match="INT8 lowers AUROC"):
        export()
    assert not (tmp_path / "model").exists()


def test_export_refuses_a_graph_that_breaks_its_contract(export, monkeypatch, tmp_path):
    monkeypatch.setattr(exporting, "calibrated", lambda graph, slope, intercept: graph)
    with pytest.raises(ModelError, match="its contract lists"):
        export()
    assert not (tmp_path / "model").exists()
