"""Live PyTorch modules. PyTorch is not a dependency, so .ci/check-torch fetches it for these."""

import numpy as np
import pytest

import explorer
from explorer.model.entities import all_entities

torch = pytest.importorskip("torch")
nn = torch.nn
pytestmark = pytest.mark.filterwarnings("ignore::explorer.ModelNote")


class Step(nn.Module):
    def __init__(self, threshold=0.0):
        super().__init__()
        self.threshold = threshold

    def forward(self, x):
        return torch.where(x >= self.threshold, 1.0, -1.0)


class HiddenFromTheTrace(nn.Module):
    def forward(self, x):
        return Step()(x) if x.sum().item() > 0 else -Step()(x)


class SignByData(nn.Module):
    def forward(self, x):
        x = x.clamp(-1, 1)
        x.data = x.data.sign()
        return x


class UnclippedSignByData(nn.Module):
    def forward(self, x):
        x.data = x.data.sign()
        return x


class SignAsAdvised(nn.Module):
    def forward(self, x):
        return x.clamp(-1, 1).sign()


class StraightThrough(nn.Module):
    def forward(self, x):
        return x.sign().detach() - x.clamp(-1, 1).detach() + x.clamp(-1, 1)


def network(*first, step=Step):
    torch.manual_seed(1)
    layers = [nn.Conv2d(1, 6, 2), nn.BatchNorm2d(6), step(), nn.Dropout(), nn.Flatten(), nn.Linear(24, 3)]
    return nn.Sequential(*first, *layers)


def classes(module, numbers):
    found = module.eval()(torch.tensor(numbers, dtype=torch.float32).reshape(-1, 1, 3, 3)).argmax(dim=1).tolist()
    assert len(set(found)) > 1
    return found


@pytest.mark.parametrize(
    ("first", "inputs", "off_and_on"), [([], (0, 1), (0, 1)), ([Step()], None, (-1, 1)), ([Step(40.0)], None, (39, 40))]
)
def test_a_module_gives_its_own_labels_and_is_left_as_it_was(first, inputs, off_and_on):
    module = network(*first)
    model = explorer.from_torch(module, torch.ones(4, 1, 3, 3), inputs)
    assert module.training and model.grid == (3, 3)
    assert model.classifier.predict(all_entities(9)).tolist() == classes(module, np.array(off_and_on)[all_entities(9)])


@pytest.mark.parametrize("step", [SignAsAdvised, StraightThrough])
def test_other_spellings_of_a_sign_load(step):
    model = explorer.from_torch(network(step=step), torch.ones(1, 1, 3, 3), (0, 1))
    assert model.classifier.predict(all_entities(9)).tolist() == classes(network(step=step), all_entities(9))


def test_a_module_may_take_real_numbers():
    rows = np.random.default_rng(0).normal(size=(100, 9))
    model = explorer.from_torch(network(), rows.reshape(-1, 1, 3, 3), inputs="real")
    assert model.classifier.predict(rows).tolist() == classes(network(), rows)


@pytest.mark.parametrize(
    ("step", "shape", "inputs", "message"),
    [
        (Step, (1, 1, 3, 3), None, r"inputs=\(0, 1\)"),
        (Step, (1, 5), (0, 1), "could not be exported"),
        (nn.ReLU, (1, 1, 3, 3), (0, 1), "Relu.*more than two values"),
        (SignByData, (1, 1, 3, 3), (0, 1), r"assigning to \.data.*write x = x\.sign\(\)"),
        (UnclippedSignByData, (1, 1, 3, 3), (0, 1), "no step lies between its layers"),
        (HiddenFromTheTrace, (1, 1, 3, 3), (-1, 1), "another label than the module itself"),
    ],
)
def test_a_module_that_would_be_misread_is_refused(step, shape, inputs, message):
    with pytest.raises(explorer.InputError, match=message):
        explorer.from_torch(network(step=step), torch.ones(shape), inputs)
