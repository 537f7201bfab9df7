"""Importing trained networks: through the command line, Python and the window."""

import time

import pytest

from explorer import load
from explorer.formats.models import InputsNeeded
from explorer.words import duration
from tests.benchmarks.test_commands import timed
from tests.gui.conftest import open_window  # noqa: F401
from tests.gui.driver import settle
from tests.gui.test_importing import import_dialog


@pytest.fixture
def keywords(reference_data):
    """The QONNX model zoo's keyword spotter: 490 inputs of 8 bits, and three layers of 256 units of 3 bits."""
    path = reference_data / "networks" / "kwsmlp_w3a3.onnx"
    if not path.exists():
        pytest.skip(f"{path.name} is absent")
    return path


def test_a_command_asks_for_the_inputs_within_2_s(keywords, tmp_path, report):
    asking, _ = timed("export", keywords, "-o", tmp_path / "model.json", code=2)
    converting, megabytes = timed("export", keywords, "--inputs", "real", "-o", tmp_path / "model.json")
    report(f"{keywords.name}: asks after {duration(asking)}; as JSON in {duration(converting)}, {megabytes:.0f} MB")
    assert asking < 2 and converting < 5


@pytest.mark.filterwarnings("ignore:.*Near tie")
def test_python_asks_within_1_s(keywords, best, report):
    def ask():
        with pytest.raises(InputsNeeded):
            load(keywords)

    asking, _ = best(ask)
    loading, model = best(lambda: load(keywords, inputs="real"), repeats=2)
    report(f"{keywords.name} in Python: asks after {duration(asking)}, loads in {duration(loading)}")
    assert model.n_features == 490 and asking < 1 and loading < 3


def test_the_window_asks_within_2_s(keywords, open_window, report):  # noqa: F811
    window = open_window(live=True)
    start = time.perf_counter()
    window.files.open(keywords)
    dialog = import_dialog(window)
    asking = time.perf_counter() - start
    dialog.reject()
    start = time.perf_counter()
    window.files.open(keywords, inputs="real")
    settle(window, files_only=True)
    opening = time.perf_counter() - start
    report(f"{keywords.name} in the window: asks after {duration(asking)}, opens in {duration(opening)}")
    assert window.doc.whole.model.n_features == 490 and asking < 2
