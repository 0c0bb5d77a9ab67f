import re

import pytest

from elicit_app.schema.typed import Unreadable, numbers
from tests.support.typed_numbers import CASES, MARKS


@pytest.mark.parametrize(("typed", "mark", "whole", "expected"), CASES)
def test_a_number_is_read_or_refused(typed, mark, whole, expected):
    try:
        result = numbers.read(typed, mark=mark, whole=whole)
    except Unreadable as refusal:
        result = str(refusal)
    assert result == expected
    assert type(result) is type(expected)


@pytest.mark.parametrize("mark", MARKS)
@pytest.mark.parametrize("digits", ["1.125", "1.500", "-20.000", "999.990"])
def test_both_readings_are_taken_when_typed_as_advised(digits, mark):
    with pytest.raises(Unreadable) as refused:
        numbers.read(digits.replace(".", ",") if mark == "." else digits, mark=mark, whole=False)
    advised = re.findall(r"-?[0-9]+(?:[.,][0-9]+)?", str(refused.value))[-2:]
    taken = [numbers.read(one, mark=mark, whole=False) for one in advised]
    assert taken == [int(digits.replace(".", "")), float(digits)]


@pytest.mark.parametrize(
    ("typed", "digits"), [("19,90", "19.90"), ("1.234,50", "1234.50"), ("0," + "1" * 40, "0." + "1" * 40)]
)
def test_exact_keeps_every_digit(typed, digits):
    assert str(numbers.exact(typed, mark=",")) == digits


def test_a_long_whole_number_is_not_rounded():
    assert numbers.read("9007199254740993", mark=".", whole=False) == 9007199254740993


def test_only_decimal_digits_become_plain():
    assert numbers.plain_digits("#٢, ३ x²") == "#2, 3 x²"
