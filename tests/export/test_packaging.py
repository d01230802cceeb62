"""Installs the package as a user would, in a fresh environment outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def run(*words, **options):
    return subprocess.run([*map(str, words)], text=True, stdout=subprocess.PIPE, check=True, **options).stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a repository of one commit, with nothing built."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    git = ("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "core.compression=0")
    for words in (("init", "-q"), ("add", "."), ("commit", "-qm", "Test")):
        run(*git, *words, cwd=folder)
    return folder


def install(requirement, folder, demo):
    run(sys.executable, "-m", "venv", folder / "venv")
    run(folder / "venv/bin/pip", "install", "--quiet", "--no-compile", requirement)
    command = folder / "venv/bin/secondlook"
    assert json.loads(run(command, "scan", "--format", "jsonl", demo / "real/cat.jpg", cwd=folder))["verdict"]
    return command


def test_install_from_git_gives_scan_and_the_extension(repository, tmp_path, demo):
    run(install(f"git+file://{repository}", tmp_path, demo), "extension", "--out", tmp_path / "out", cwd=tmp_path)
    manifest = json.loads((tmp_path / "out/manifest.json").read_text())
    assert (tmp_path / "out" / manifest["background"]["service_worker"]).exists()
    assert (tmp_path / "out/model/detector.onnx").read_bytes() == (ROOT / "forensics/model/detector.onnx").read_bytes()


def test_a_wheel_built_without_node_scans_and_says_what_is_missing(repository, tmp_path, demo):
    build = (sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path)
    run(*build, cwd=repository, env={**os.environ, "PATH": str(tmp_path)})
    (wheel,) = tmp_path.glob("*.whl")
    top_levels = {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist()}
    assert {name for name in top_levels if not name.endswith(".dist-info")} == {"secondlook"}

    command = install(wheel, tmp_path, demo)
    refused = subprocess.run([command, "extension", "--out", tmp_path / "out"], capture_output=True, text=True)
    assert refused.returncode == 1
    assert "Node.js" in refused.stderr
