import pytest

from export.bundle import build_views_if_changed


@pytest.fixture(scope="session", autouse=True)
def built_views():
    build_views_if_changed()
