"""A live PyTorch module, read through PyTorch's own ONNX exporter."""

import copy
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from explorer import budget
from explorer.errors import InputError, located
from explorer.formats.trained.inputs import SIGNS, Inputs, parse_inputs
from explorer.model.model import Model

TRIALS = 200


def read(module: Any, example: Any, inputs: Any = None) -> Model:
    """`example` is a batch of inputs. It gives their shape and type."""
    try:
        import torch  # type: ignore[import-not-found, unused-ignore]
    except ImportError as error:
        raise ImportError("from_torch() needs PyTorch: pip install torch") from error
    from explorer.formats.trained import onnx_file

    fed = parse_inputs(inputs)
    if not isinstance(module, torch.nn.Module):
        raise InputError(f"from_torch() takes a torch.nn.Module, not {type(module).__name__}")
    if not isinstance(example, torch.Tensor):
        example = torch.as_tensor(example, dtype=torch.get_default_dtype())
    name = type(module).__name__
    one = example[:1] if example.ndim > 1 else example[None]
    with located(name), torch.no_grad():
        # A copy is used, so that the module keeps its mode, and its latent weights if its forward pass rounds them.
        with _own_code("it could not be exported for this example"):
            twin, file = copy.deepcopy(module).eval(), io.BytesIO()
            # The newer exporter needs a further package, and fuses batch norm into the weights.
            torch.onnx.export(twin, (one.clone(),), file, dynamo=False)
        budget.at_most(file.tell(), budget.MAX_MODEL_BYTES, "bytes of weights")
        model = onnx_file.from_bytes(file.getvalue(), name, None, fed)
        entities, numbers = _trials(model, fed, example.reshape(-1, one.numel()).double().cpu().numpy())
        trials = [torch.as_tensor(row).to(one).reshape(one.shape) for row in numbers]
        with _own_code("it failed on a trial input"), torch.jit.optimized_execution(False):
            twin.requires_grad_(False)  # traced as a function, which allows for hooks, its weights are constants
            trace = torch.jit.trace(lambda x: twin(x), (one.clone(),), check_trace=False)
            outputs, traced = (np.array([run(x.clone()).ravel().tolist() for x in trials]) for run in (twin, trace))
        _check(model, model.classifier.predict(entities), outputs, traced)
    return model


@contextmanager
def _own_code(failure: str) -> Iterator[None]:
    """The module's code can raise anything, and the exporter warns of much that the trials will settle."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Exception as error:
        raise InputError(f"{failure}: {str(error)[:300]}") from error


def _trials(model: Model, fed: Inputs, example: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Random entities, and the numbers that stand for them."""
    rng = np.random.default_rng(0)
    if not model.takes_bits:
        spread = np.maximum(example.std(axis=0), 1)
        numbers = example.mean(axis=0) + spread * rng.normal(size=(TRIALS, model.n_features))
        return numbers, numbers
    if not model.features[0].column:
        bits = rng.integers(2, size=(TRIALS, model.n_features), dtype=np.uint8)
        return bits, np.array(fed if isinstance(fed, tuple) else SIGNS)[bits]
    # Well to either side of each column's threshold.
    bounds = {feature.column: feature.at_least or feature.above or 0.0 for feature in model.features}
    middles = np.array(list(bounds.values()))
    sides = rng.integers(2, size=(TRIALS, len(bounds)), dtype=np.uint8)
    place = {column: k for k, column in enumerate(bounds)}
    bits = sides[:, [place[feature.column] for feature in model.features]]
    return bits, middles + np.array(SIGNS)[sides] * (1 + np.abs(middles) / 2)


def _check(model: Model, labels: np.ndarray, outputs: np.ndarray, traced: np.ndarray) -> None:
    """A trace misses branches on the input and writes to `.data`, so the module itself has the last word."""
    if outputs.shape[1] > 1:
        wrong = int((outputs.argmax(axis=1) != labels).sum())
    elif model.n_classes > 2:
        wrong = int((outputs[:, 0] != labels).sum())
    else:
        wrong = min(int(((outputs[:, 0] >= cut) != labels).sum()) for cut in (0, 0.5))
    # Rounding may explain a few labels, though random numbers don't meet the near ties of a real layer.
    # It explains no output of the trace, which rounds as the module does.
    near_ties = sum(note.startswith("Near tie") for note in model.notes) - (not model.takes_bits)
    if near_ties and wrong <= TRIALS // 20:
        wrong = 0
    if wrong := max(wrong, int((~np.isclose(outputs, traced, equal_nan=True)).any(axis=1).sum())):
        raise InputError(
            f"its trace gives another result than the module itself for {wrong} of {TRIALS} inputs. "
            "Tracing misses branches on the input and assignments to .data, so write those as tensor operations"
        )
