import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from explorer.errors import ExplorerError
from explorer.gui.start import require_qt

os.environ["QT_QPA_PLATFORM"] = os.environ.get("BNN_EXPLORER_PLATFORM", "offscreen")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_configure():
    """Before pytest-qt imports Qt, so that a missing library gets its apt line."""
    try:
        require_qt()
    except ExplorerError as error:
        pytest.exit(str(error), 1)


@pytest.fixture(scope="session")
def reference_data():
    """The folder with the paper's own files, which are not part of this project."""
    folder = Path(os.environ.get("BNN_EXPLORER_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))
    if not (folder / "paper-housing.cnf").exists():
        pytest.skip("the paper's data files are absent; set BNN_EXPLORER_DATA to their folder")
    return folder
