from zoneinfo import ZoneInfo

import pytest

from elicit_app.schema.typed import Unreadable, times


def spell(typed, default="", zone="Asia/Kolkata"):
    format = "date-time" if "T" in typed else "time"
    return times.spellings(typed, format=format, zone=ZoneInfo(zone), default=default)


@pytest.mark.parametrize("day", ["", "2027-01-04T"])
@pytest.mark.parametrize(
    ("seconds", "endings"),
    [
        ("", [":00", ":00.000", ":00.000000", ""]),
        (":15", [":15", ":15.000", ":15.000000"]),
        (":00.5", [":00.500", ":00.500000"]),
        (":15.1234", [":15.1234", ":15.123400"]),
        (":15.123456789", [":15.123456789"]),
    ],
)
def test_spellings_come_best_first_and_drop_nothing(day, seconds, endings):
    forms = [("09:30", "+05:30"), ("04:00", "Z"), ("04:00", "+00:00"), ("09:30", "")]
    expected = [day + clock + ending + offset for clock, offset in forms for ending in endings]
    assert spell(f"{day}09:30{seconds}") == expected


def test_a_typed_offset_is_never_dropped():
    assert spell("09:30:00.1234567-01:00") == [
        "09:30:00.1234567-01:00",
        "10:30:00.1234567Z",
        "10:30:00.1234567+00:00",
    ]


@pytest.mark.parametrize(
    ("typed", "default", "first"),
    [
        ("2027-01-04T09:30", "2027-01-04T04:00:00.25Z", ["2027-01-04T04:00:00.25Z"]),
        ("2027-01-05T09:30", "2027-01-04T04:00:00Z", ["2027-01-05T09:30:00+05:30"]),
        ("2027-01-04T09:30", "2027-01-04 09:30:00", ["2027-01-04 09:30:00", "2027-01-04 09:30:00+05:30"]),
        ("2027-01-04T00:00", "2027-01-04", ["2027-01-04T00:00:00+05:30"]),
        ("04:30", "23:00:00z", ["23:00:00z"]),
        ("09:30", "09:30:00.25", ["09:30:00.25", "09:30:00.25+05:30"]),
        ("09:30:00.5", "09:30:00.25", ["09:30:00.500+05:30"]),
        ("09:30", "09:30:00Z", ["09:30:00+05:30"]),
        ("٠٩:٣٠", "now", ["09:30:00+05:30"]),
    ],
)
def test_the_default_comes_first_only_if_it_is_what_was_picked(typed, default, first):
    assert spell(typed, default)[: len(first)] == first


def test_an_hour_that_comes_twice_follows_the_default():
    assert spell("2027-10-31T02:30", zone="Europe/Berlin")[0] == "2027-10-31T02:30:00+02:00"
    second = spell("2027-10-31T02:30", "2027-10-31T01:30:00Z", "Europe/Berlin")
    assert second[:2] == ["2027-10-31T01:30:00Z", "2027-10-31T02:30:00+01:00"]


def test_a_default_at_the_end_of_time_can_be_confirmed():
    last = "9999-12-31T23:59:59"
    assert spell(last, f"{last}.999999", "America/Lima") == [f"{last}.999999", f"{last}.999999-05:00"]


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("2027-01-04T", "Finish the date"),
        ("T09:30", "Finish the date"),
        ("2027-02-30T09:30", "Enter a date and a time"),
        ("2027-01-04T09.30", "Enter a date and a time"),
        ("2027-03-28T02:30", "clocks skip"),
        ("0001-01-01T00:00", "year from 2"),
        ("25:00", "Enter a time"),
        ("09.30", "Enter a time"),
    ],
)
def test_a_refusal_names_its_cause(typed, cause):
    with pytest.raises(Unreadable, match=cause):
        spell(typed, zone="Europe/Berlin")


@pytest.mark.parametrize(
    ("value", "default", "same"),
    [
        (3, 3, True),
        ("09:30:00+05:30", "09:30:00", True),
        ("2027-01-04T09:30:00Z", "2027-01-04T09:30:00", True),
        ("09:30:15Z", "09:30", False),
        ("09:30:00Z+01:00", "09:30:00Z", False),
        ("AZ", "A", False),
        (None, "09:30", False),
    ],
)
def test_only_an_added_offset_leaves_a_default_unchanged(value, default, same):
    assert times.is_default(value, default) is same


def test_rfc_spellings_have_seconds_and_an_offset():
    expected = [f"09:30:00{part}{offset}" for offset in ("+00:00", "Z") for part in ("", ".000", ".000000")]
    assert times.rfc_spellings("09:30", "time") == expected
    found = times.rfc_spellings("2027-01-04T09:30:00.5+01:00", "date-time")
    assert {"2027-01-04T09:30:00.5+01:00", "2027-01-04T08:30:00Z"} <= set(found)


@pytest.mark.parametrize("text", ["2027-01-04", "20270104T0930", "2027-02-30T09:30", "09:30", "soon"])
def test_other_text_has_no_rfc_spellings(text):
    assert times.rfc_spellings(text, "date-time") is None
