import pytest

from explorer.formats.models import load


@pytest.fixture
def imported(tmp_path):
    def run(proto, inputs=(-1, 1)):
        (tmp_path / "model.onnx").write_bytes(proto.SerializeToString())
        return load(tmp_path / "model.onnx", inputs=inputs)

    return run
