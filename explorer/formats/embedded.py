"""A model inside another file, such as a lesson. A classifier that is no network is kept as the text of its format."""

from typing import Any

import msgspec

from explorer.errors import InputError
from explorer.formats import circuit_files, dimacs, formula_text, json_model, json_text, nnf_file, sdd_file
from explorer.formats.models import example_names, example_path, load
from explorer.logic.given import Formula, GivenCircuit, GivenSdd
from explorer.model.cnf import Cnf
from explorer.model.model import Model


class _Texts(msgspec.Struct):
    dimacs: str | None = None
    formula: str | None = None
    formula_names: list[str] | None = None
    sdd: str | None = None
    vtree: str = ""
    nnf: str | None = None


def to_document(model: Model) -> dict[str, Any]:
    document = json_model.to_document(model)
    match model.classifier:
        case Cnf() as cnf:
            document["dimacs"] = dimacs.to_text(cnf, ())
        case Formula(text=text, names=names):
            document |= {"formula": text, "formula_names": names}
        case GivenSdd(sdd=sdd):
            document |= {"sdd": circuit_files.sdd_text(sdd, ()), "vtree": circuit_files.vtree_text(sdd.vtree, ())}
        case GivenCircuit(gates=gates):
            document["nnf"] = circuit_files.nnf_text(gates)
    return document


def from_entry(entry: Any) -> Model:
    """A model in full, or an example by its name."""
    if isinstance(entry, dict):
        return from_document(entry, "Untitled")
    if entry not in example_names():
        raise InputError("this must be a model, or the name of an example")
    return load(example_path(entry))


def from_document(document: dict[str, Any], name: str) -> Model:
    texts = json_text.convert(document, _Texts)
    if texts.dimacs is not None:
        model = dimacs.from_text(texts.dimacs, name)
    elif texts.formula is not None:
        model = formula_text.model_of(texts.formula, name, texts.formula_names)
    elif texts.sdd is not None:
        model = sdd_file.from_text(texts.sdd, texts.vtree, name)
    elif texts.nnf is not None:
        model = nnf_file.from_text(texts.nnf, name)
    else:
        return json_model.from_document(document, name)
    return json_model.with_header(model, document)
