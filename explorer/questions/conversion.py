"""Turn a model into another kind with the same labels."""

from dataclasses import replace

from explorer.logic.compilers.as_network import network_of
from explorer.logic.given import gates_of
from explorer.model.classifier import check_boolean
from explorer.model.model import Model, check_model


def as_network(model: Model) -> Model:
    """The model with an equivalent network in place of its formula, clauses or circuit."""
    check_model(model, "as_network")
    check_boolean(model.classifier)
    if model.network:
        return model
    return replace(model, classifier=network_of(gates_of(model.classifier)))
