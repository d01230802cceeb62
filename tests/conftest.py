from pathlib import Path

import pytest
from hypothesis import settings

from export.bundle import build_extension
from forensics.cli import main
from forensics.detector import SHIPPED_MODEL, Detector
from forensics.unpacked import write_extension

ROOT = Path(__file__).parents[1]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_data_folder(tmp_path_factory):
    """Keeps tests out of the user's data, and offline: the trust lists count as tried today."""
    folder = tmp_path_factory.mktemp("data")
    (folder / "secondlook").mkdir()
    (folder / "secondlook" / "trust-lists.attempt").touch()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(folder))
        yield


@pytest.fixture(scope="session")
def shared():
    """Outside test files, which the project may not hold."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the outside test files in ../shared")
    return folder


@pytest.fixture(scope="session")
def demo():
    return ROOT / "forensics" / "demo"


@pytest.fixture(scope="session")
def detector():
    return Detector()


@pytest.fixture(scope="session")
def secondlook():
    """Runs the command, and returns its exit code or the message that it ended with."""

    def run(*words):
        with pytest.raises(SystemExit) as ended:
            main([*map(str, words)])
        return ended.value.code

    return run


@pytest.fixture(scope="session")
def extension(tmp_path_factory):
    """The extension as it ships, freshly built."""
    build_extension()
    folder = tmp_path_factory.mktemp("extension")
    write_extension(folder, SHIPPED_MODEL)
    return folder
