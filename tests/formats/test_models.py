import gzip
import pickle
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from explorer import budget
from explorer.errors import InputError, LimitError
from explorer.formats.models import example_names, load
from explorer.runtime import paths

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "tests" / "fixtures" / "models"


@pytest.mark.parametrize("name", example_names())
def test_an_example_loads_by_its_name(name):
    assert load(name) == load(paths.EXAMPLES / f"{name}.json")


@pytest.mark.parametrize(
    "source",
    [
        paths.EXAMPLES / "paper.json",
        *(FOLDER / n for n in ["larq_g_tie.h5", "larq_f_bn.keras", "tf2onnx_bn.onnx"]),
    ],
)
@pytest.mark.parametrize("name", ["model", "model.CNF"])
def test_the_contents_decide_the_format(tmp_path, source, name):
    assert load(shutil.copy(source, tmp_path / name)).classifier == load(source).classifier


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("empty.json", b"", "the file is empty"),
        ("table.csv", b"city,price\nRome,3\n", "not a model file"),
        ("model.pkl", pickle.dumps([1]), "pickle can run code"),
        ("big.h5", b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "Git LFS pointer"),
        ("packed.cnf", gzip.compress(b"p cnf 1 1\n1 0\n"), "compressed with gzip"),
        ("page.h5", b"\n<!DOCTYPE html><html>", "web page"),
        ("alone.json", b'{"class_name": "Sequential", "config": {}}', "architecture without weights.*alone.weights.h5"),
        ("page.onnx", b"<html>Not found</html>", "not an ONNX file"),
        *[
            (name, (FOLDER / name).read_bytes()[:1500], "cut off")
            for name in ["larq_g_tie.h5", "larq_f_bn.keras", "tf2onnx_bn.onnx"]
        ],
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_model_is_named_with_its_file(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        load(tmp_path / name)


def test_a_zip_of_other_files_is_not_a_model(tmp_path):
    with zipfile.ZipFile(tmp_path / "book.xlsx", "w") as archive:
        archive.writestr("sheet.xml", "")
    with pytest.raises(InputError, match="not a Keras model"):
        load(tmp_path / "book.xlsx")


def test_a_missing_file_lists_the_examples(tmp_path):
    with pytest.raises(InputError, match=r"no such file.*housing"):
        load(tmp_path / "absent.json")


def test_a_folder_is_refused_and_a_saved_model_gets_advice(tmp_path):
    with pytest.raises(InputError, match="not a file"):
        load(tmp_path)
    (tmp_path / "saved_model.pb").touch()
    with pytest.raises(InputError, match=r"SavedModel.*model\.save"):
        load(tmp_path)


def test_a_huge_file_passes_a_limit(monkeypatch):
    monkeypatch.setattr(budget, "MAX_MODEL_BYTES", 10)
    with pytest.raises(LimitError, match="the limit is"):
        load("paper")


def test_loading_json_imports_neither_h5py_nor_onnx():
    code = "import sys, explorer.formats.models as m; m.load('paper'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert not {"h5py", "onnx"} & set(modules)
