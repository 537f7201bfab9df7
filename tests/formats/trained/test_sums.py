import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from explorer.formats.trained.sums import reaches, to_integers
from explorer.model.entities import all_entities


@given(
    st.lists(st.integers(-30, 30) | st.integers(-2, 2), min_size=1, max_size=8),
    st.floats(-60, 60),
    st.floats(0, 5),
    st.sampled_from([1, 2**20]),
)
def test_reachable_sums_are_those_that_brute_force_finds(row, least, width, scale):
    row, least, most = scale * np.array(row), scale * least, scale * (least + width)
    sums = (2 * all_entities(len(row)).astype(int) - 1) @ row
    assert reaches(row, least, most) == ((least <= sums) & (sums <= most)).any()


def test_a_long_real_row_has_too_many_sums_to_tell():
    assert reaches(np.random.default_rng(0).integers(2**30, size=100), 0, 10) is None


@given(st.lists(st.integers(-127, 127), min_size=1, max_size=50).filter(any), st.floats(1e-4, 10))
def test_a_scaled_integer_row_is_recovered_from_float32(row, scale):
    integers, _ = to_integers((np.float32(scale) * np.array(row, dtype=np.float32)).astype(float))
    assert np.array_equal(integers * np.gcd.reduce(row), row)


def test_a_real_float32_row_is_kept_exactly():
    row = np.random.default_rng(0).normal(size=50).astype(np.float32).astype(float)
    integers, scale = to_integers(row)
    assert np.array_equal(integers * scale, row)
