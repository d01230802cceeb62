"""The panel's worker and Python paint the same pictures, and say the same, from the same pixels."""

import base64
import io

import numpy as np
import pytest
from PIL import Image

from eval.edits import saved
from forensics.viewing import Subject, read_views

START = """async (bytes) => {
  const worker = new Worker("panel-worker.js", { type: "module" });
  window.ask = (type, request) => new Promise((resolve, reject) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = ({ data }) => ("error" in data ? reject(new Error(data.error)) : resolve(data.value));
    worker.postMessage({ type, request }, [port2]);
  });
  const file = new Blob([Uint8Array.fromBase64(bytes)]);
  await ask("open", { file, drawn: file, method: "original" });
}"""
RENDER = """async ([choice, side]) => {
  let progress;
  do progress = await ask("prepare", choice); while ("share" in progress);
  const { width, height } = progress.size;
  const canvas = new OffscreenCanvas(width, height);
  for (let y = 0; y < height; y += side) {
    for (let x = 0; x < width; x += side) {
      const tile = { x, y, width: Math.min(side, width - x), height: Math.min(side, height - y) };
      canvas.getContext("2d").drawImage(await ask("paint", { choice, tile, reduction: 1 }), x, y);
    }
  }
  return [(await (await canvas.convertToBlob()).bytes()).toBase64(), progress.notes];
}"""


@pytest.fixture(scope="module")
def edited(demo):
    """Four tiles, three of them partial, with a JPEG past, a splice and a copy. As a PNG, it decodes alike."""
    coffee, cat = (Image.open(demo / "real" / name).convert("RGB") for name in ("coffee.jpg", "cat.jpg"))
    photo = Image.open(io.BytesIO(saved(coffee.resize((701, 563)), 70)))
    photo.paste(cat.crop((100, 60, 230, 190)), (451, 421))
    photo.paste(photo.crop((380, 300, 470, 390)), (33, 45))
    return saved(photo)


def test_every_layer_agrees(browser, edited, detector):
    subject, page = Subject(edited, detector), browser.own_page("panel.html")
    page.evaluate(START, base64.b64encode(edited).decode())
    differences = {}
    for name, view in read_views()["views"].items():
        settings = {setting["name"]: setting["default"] for setting in view["settings"]}
        for layer in view["layers"]:
            picture, notes = page.evaluate(RENDER, [{"layer": layer, "settings": settings}, read_views()["tile"]])
            shown = Image.open(io.BytesIO(base64.b64decode(picture))).convert("RGB")
            expected = subject.render(name, layer["name"])
            assert notes == expected.notes
            differences[name, layer["name"]] = np.abs(np.asarray(shown, int) - np.asarray(expected.image))
    print({layer: int(levels.max()) for layer, levels in differences.items()})
    # The input of this view already differs: the two runtimes round the model's INT8 activations differently.
    assert differences.pop(("detector", "patches")).mean() < 6
    assert [layer for layer, levels in differences.items() if levels.max() > 2] == []
