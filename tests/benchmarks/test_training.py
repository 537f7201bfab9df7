"""Training with no options, beside scikit-learn's logistic regression on the same rows."""

import time

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets
from sklearn.linear_model import LogisticRegression

import explorer
from explorer.words import duration, percent

SEEDS = 5
SECONDS = 15

pytestmark = pytest.mark.filterwarnings("ignore::explorer.TableNote", "ignore::explorer.errors.ModelNote")


def with_target_last(frame):
    return frame.rename(columns=str).rename(columns={str(frame.columns[-1]): "target"})


def housing(request):
    frame = pd.read_csv(request.getfixturevalue("reference_data") / "housing.csv")
    prices = frame.pop("median_house_value")
    return frame.assign(target=prices > prices.mean())


def german_credit(request):
    return with_target_last(pd.read_csv(request.getfixturevalue("reference_data") / "tables/german.csv", header=None))


def bundled(load):
    return lambda _: load(as_frame=True).frame


TABLES = {
    "housing": housing,
    "German credit": german_credit,
    "iris": bundled(datasets.load_iris),
    "wine": bundled(datasets.load_wine),
    "breast cancer": bundled(datasets.load_breast_cancer),
}


def trained(frame, seed, **options):
    """A report for each of five seeds, and the longest time."""
    reports, seconds = [], []
    for k in range(SEEDS):
        start = time.process_time()
        reports.append(explorer.train(frame, "target", seed=seed + k, return_report=True, **options)[1])
        seconds.append(time.process_time() - start)
    return reports, max(seconds)


def peer_accuracies(frame, held_out):
    """On standardised raw numbers and one-hot categories, at each of five strengths of the penalty."""
    held = np.isin(np.arange(len(frame)), held_out)
    inputs = pd.get_dummies(frame.drop(columns="target"))
    numbers = inputs.select_dtypes("number")
    inputs[numbers.columns] = ((numbers - numbers[~held].mean()) / numbers[~held].std(ddof=0)).fillna(0)
    peers = (LogisticRegression(C=strength, max_iter=2000) for strength in (0.01, 0.1, 1, 10, 100))
    return [peer.fit(inputs[~held], frame.target[~held]).score(inputs[held], frame.target[held]) for peer in peers]


@pytest.mark.parametrize("name", TABLES)
def test_the_default_is_within_three_points_of_logistic_regression(request, seed, report, name):
    frame = TABLES[name](request)
    reports, seconds = trained(frame, seed)
    ours = np.mean([each.test_accuracy for each in reports])
    printed = np.mean([each.logistic.accuracy for each in reports])
    peers = np.mean([peer_accuracies(frame, each.held_out) for each in reports], axis=0)
    usual, best = peers[2], peers.max()  # the best penalty is picked on the held-out rows, which favours the peer
    report(
        f"{name}: {percent(ours)} in at most {duration(seconds)}; scikit-learn {percent(usual)}, or {percent(best)} "
        f"with its best penalty; our logistic regression {percent(printed)}; "
        + ", ".join(f"{each.shape} ({each.sdd_nodes:,} nodes)" for each in reports)
    )
    assert printed == pytest.approx(usual, abs=0.003)
    assert ours >= best - 0.03
    assert seconds < SECONDS


def test_the_default_finds_a_disc_in_a_square(seed, report):
    points = np.random.default_rng(seed).uniform(-1, 1, (600, 2))
    frame = pd.DataFrame(points, columns=["u", "v"]).assign(target=np.hypot(*points.T) < 0.8)
    reports, seconds = trained(frame, seed)
    ours = np.mean([each.test_accuracy for each in reports])
    report(f"a disc: {percent(ours)} in at most {duration(seconds)}")
    assert ours > 0.9
    assert seconds < SECONDS


def test_the_default_reads_most_of_ten_digits(seed, report):
    reports, seconds = trained(datasets.load_digits(as_frame=True).frame, seed)
    ours = np.mean([each.test_accuracy for each in reports])
    report(f"ten digits: {percent(ours)} in at most {duration(seconds)}")
    assert ours > 0.86
    assert seconds < SECONDS


def test_a_wide_network_reads_ten_digits(seed, report):
    reports, seconds = trained(datasets.load_digits(as_frame=True).frame, seed, hidden=100)
    accuracies = [each.test_accuracy for each in reports]
    report(f"ten digits, 100 hidden neurons: {', '.join(map(percent, accuracies))} in at most {duration(seconds)}")
    assert np.mean(accuracies) >= 0.93
    assert seconds < SECONDS
