"""What a student types for a whole number."""

import pytest

from explorer.teaching.quiz import is_right


@pytest.mark.parametrize(
    ("typed", "answer", "right"),
    [
        ("0.016", 16, False),
        ("16.000", 16, True),
        ("16.000", 16_000, True),
        ("1,234,567", 1_234_567, True),
        ("1,234,568", 1_234_567, False),
    ],
)
def test_a_decimal_point_is_not_taken_for_a_thousands_mark(typed, answer, right):
    assert is_right(typed, answer) == right
