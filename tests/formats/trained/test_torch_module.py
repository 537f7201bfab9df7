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


def test_a_rare_branch_is_not_put_down_to_near_ties():
    class Rare(nn.Module):
        def forward(self, x):
            return -Step()(x) if x[0, 0] > 2 else Step()(x)

    def tied(step):
        module = nn.Sequential(nn.Linear(2, 2, bias=False), step, nn.Linear(2, 1, bias=False))
        nn.init.eye_(module[0].weight)
        nn.init.constant_(module[2].weight, 0.1)
        return module

    assert "the sum of unit 1" in explorer.from_torch(tied(Step()), torch.zeros(1, 2), "real").notes[1]
    with pytest.raises(explorer.InputError, match=r"another result than the module itself for \d of 200"):
        explorer.from_torch(tied(Rare()), torch.zeros(1, 2), "real")


def test_weights_that_the_forward_pass_rounds_in_place_load_despite_hooks():
    class Rounding(nn.Linear):
        def forward(self, x):
            if not hasattr(self.weight, "latent"):
                self.weight.latent = self.weight.data.clone()
            self.weight.data = self.weight.latent.sign()
            return super().forward(x)

    torch.manual_seed(1)
    module = nn.Sequential(nn.Flatten(), Rounding(9, 7), Step(), Rounding(7, 3))
    module[1].register_full_backward_hook(lambda *_: None)
    model = explorer.from_torch(module, torch.ones(1, 1, 3, 3), (0, 1))
    assert model.classifier.predict(all_entities(9)).tolist() == classes(module, all_entities(9))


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
        (HiddenFromTheTrace, (1, 1, 3, 3), (-1, 1), "another result than the module itself"),
    ],
)
def test_a_module_that_would_be_misread_is_refused(step, shape, inputs, message):
    with pytest.raises(explorer.InputError, match=message):
        explorer.from_torch(network(step=step), torch.ones(shape), inputs)
