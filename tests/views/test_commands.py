"""`secondlook views` and `secondlook report`."""

import hashlib
import html
import re
import shutil
import subprocess
import sys

import pytest
from PIL import Image, PngImagePlugin

from forensics.cli import main
from forensics.examine import examine_file
from forensics.viewing import Subject, read_views
from forensics.views import NAMES


@pytest.fixture(autouse=True)
def no_download(monkeypatch):
    monkeypatch.setattr("forensics.cli.report.ensure_lists", lambda: None)


def secondlook(*arguments):
    with pytest.raises(SystemExit) as ended:
        main([str(argument) for argument in arguments])
    return ended.value.code


def test_views_writes_each_view_with_the_chosen_settings(demo, tmp_path, capsys):
    photo = demo / "real" / "cat.jpg"
    assert secondlook("views", photo, "--out", tmp_path, "--set", "ela.gain=5", "--set", "levels.channel=Red") == 0
    assert {file.name for file in tmp_path.iterdir()} == {f"{name}.png" for name in NAMES}
    assert (
        Image.open(tmp_path / "ela.png").tobytes() == Subject(photo.read_bytes()).render("ela", gain=5).image.tobytes()
    )
    printed = capsys.readouterr().out
    assert "Channel: Red" in printed and "Brightness steps" in printed


@pytest.mark.parametrize(
    "setting", ["ela.quality=101", "ela.quality=nan", "ela.size=3", "elk.gain=3", "ela.layer=x", ""]
)
def test_a_wrong_setting_is_a_wrong_call(demo, tmp_path, setting):
    assert secondlook("views", demo / "real" / "cat.jpg", "--out", tmp_path, "--set", setting) == 2
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("command", ["views", "report"])
def test_failures_are_plain_errors(demo, tmp_path, command):
    (text := tmp_path / "text.jpg").write_text("no image")
    assert secondlook(command, text, "--out", tmp_path / "out").startswith("Error: ")
    assert secondlook(command, tmp_path / "missing.jpg", "--out", tmp_path / "out").startswith("Error: ")
    assert "Cannot write" in secondlook(command, demo / "real" / "cat.jpg", "--out", text / "out", "--views", "ela")
    assert list(tmp_path.iterdir()) == [text]


def test_the_image_itself_is_never_overwritten(demo, tmp_path):
    photo = shutil.copy(demo / "real" / "cat.jpg", tmp_path / "ela.png")
    assert "the image itself" in secondlook("views", photo, "--out", tmp_path, "--views", "ela")
    assert "the image itself" in secondlook("report", photo, "--out", photo, "--views", "ela")
    assert photo.read_bytes() == (demo / "real" / "cat.jpg").read_bytes()


def test_a_report_holds_everything_and_keeps_text_as_text(demo, detector, tmp_path):
    markup, text = "<script>alert(1)</script>{{sha256}}", PngImagePlugin.PngInfo()
    text.add_text("parameters", f"{markup}\nSteps: 20, Sampler: Euler a, CFG scale: 7, Seed: 1")
    photo = tmp_path / "<img src=x>.png"
    Image.open(demo / "real" / "cat.jpg").save(photo, pnginfo=text)
    assert secondlook("report", photo, "--out", tmp_path / "report.html", "--set", "ela.quality=77") == 0

    report = (tmp_path / "report.html").read_text()
    shown = html.unescape(re.sub("<[^>]*>", "", report))
    expected = [markup, photo.name, hashlib.sha256(photo.read_bytes()).hexdigest(), detector.contract["sha256"]]
    expected += [examine_file(photo, detector).reason, "Quality: 77", "UTC", "not a JPEG"]
    expected += [view["look_for"] for view in read_views()["views"].values()]
    assert [part for part in expected if part not in shown] == []
    assert "<script" not in report and "href" not in report and str(tmp_path) not in report
    assert re.findall('<img src="?([a-z]+)', report) == ["data"] * (1 + len(NAMES))


def test_the_command_imports_nothing_that_only_the_build_or_a_report_needs():
    code = "import sys, forensics.cli; print({'onnx', 'torch', 'pystache'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
