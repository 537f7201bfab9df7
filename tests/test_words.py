import random
import re
from fractions import Fraction

import pytest

from explorer import words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (words.amount(8192), "8,192"),
        (words.amount(2**44), "1.76 × 10¹³"),
        (words.amount(2**784), "1.02 × 10²³⁶"),
        (words.amount(10**5000 - 1), "10⁵⁰⁰⁰"),
        (words.exact_amount(2**44), "17,592,186,044,416"),
        (words.exact_amount(2**784), "about 1.02 × 10²³⁶"),
        (words.number(Fraction(-1, 6)), "−1/6"),
        (words.number(12, sign=True), "+12"),
        (words.number(-0.0, sign=True), "0"),
        (words.number(-2.5e-7), "−2.5 × 10⁻⁷"),
        (words.number(12345.6, digits=3), "12300"),
        (words.signed(-0.05), "−0.050"),
        (words.signed(-1e-17), "0"),
        (words.decimal(-1e-5), "0.000"),
        (words.signed(1e-5), "0.000"),
        (words.signed(-1e-5, 6), "−0.000010"),
        (words.score(5 / 12, fractions=True), "+5/12"),
        (words.score(2**-0.5, fractions=True, sign=False), "0.707"),
        (words.percent(0.25), "25%"),
        (words.percent(1e-5), "under 0.1%"),
        (words.percent(1 - 1e-5), "over 99.9%"),
        (words.percent(Fraction(1, 2**784)), "under 0.1%"),
        (words.subscripted("x12"), "x₁₂"),
        (words.subscripted("r1c2"), "r1c2"),
        (words.subscripted("x1 > 3"), "x1 > 3"),
    ],
)
def test_wording(text, expected):
    assert text == expected


@pytest.mark.parametrize(
    ("before", "after"), [("", " > 3.87"), ("¬(", " ≤ -119.57)"), ("20 < ", " ≤ 30"), ("", ">=1e-05")]
)
def test_a_shortened_name_keeps_its_operator_and_its_number(before, after):
    rng = random.Random(1)
    for _ in range(50):
        subjects = {"".join(rng.choices(["median_", "income_", "age_"], k=rng.randint(1, 5))) for _ in range(4)}
        room = len(before + after) + rng.randint(1, 20)
        for text in words.shortened([before + subject + after for subject in sorted(subjects)], room):
            assert len(text) <= room
            assert text.startswith(before)
            assert text.endswith(after)


def test_a_number_that_has_no_room_is_left_out_whole():
    assert not re.search(r"\d", words.elided("longitude > -119.57", 8))
