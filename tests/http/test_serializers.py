"""A serializer validates as DRF's documentation says, within this API's own rules."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.http import QueryDict
from rest_framework import serializers

from elicit_app.http import faults, rest
from elicit_app.protocol.errors import Invalid
from elicit_app.unique import wire

pytestmark = pytest.mark.runs_once


def not_a_round_trip(trip):
    if trip["origin"] == trip.get("goal"):
        raise serializers.ValidationError("It ends where it starts.")


@pytest.fixture(params=[rest.Input, serializers.Serializer])
def base(request):
    return request.param


@pytest.fixture
def trip(base):
    class Stop(base):
        arrive = serializers.IntegerField()
        leave = serializers.IntegerField(default=24)

        def validate(self, stop):
            if stop["leave"] < stop["arrive"]:
                raise serializers.ValidationError("It leaves before it arrives.")
            return stop

    class Trip(base):
        id = serializers.CharField(read_only=True)
        origin = rest.Text()
        goal = rest.Text(required=False)
        seats = serializers.IntegerField(default=1)
        first = Stop(required=False)
        stops = Stop(many=True, required=False)
        spares = serializers.ListField(child=Stop(), required=False)
        notes = serializers.DictField(required=False)

        class Meta:
            validators = [not_a_round_trip]

        def validate_origin(self, origin):
            if origin == "nowhere":
                raise serializers.ValidationError("There is no such place.")
            return origin.upper()

        def validate(self, trip):
            if trip["seats"] > 4:
                raise serializers.ValidationError({"seats": f"{self.initial_data['seats']} do not fit."})
            return {**trip, "checked": True}

    return Trip


def problems(shape, data, parse=rest.parse):
    with pytest.raises(Invalid) as refusal:
        parse(shape, data)
    return dict(refusal.value.problems)


@pytest.mark.parametrize("parse", [rest.parse, wire.parse])
@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        ({"origin": "nowhere"}, {"origin": "There is no such place."}),
        ({"origin": None}, {"origin": "This field is required."}),
        ({"seats": 5}, {"seats": "5 do not fit."}),
        ({"goal": "OSLO"}, {"": "It ends where it starts."}),
        ({"first": {"arrive": 25}}, {"first": "It leaves before it arrives."}),
        ({"stops": [{"arrive": 1}, {"arrive": 25}]}, {"stops.1": "It leaves before it arrives."}),
        ({"spares": [{"arrive": 1}, {}]}, {"spares.1.arrive": "This field is required."}),
    ],
)
def test_every_kind_of_validator_runs(trip, parse, given, wanted):
    assert problems(trip, {"origin": "oslo", **given}, parse) == wanted


def test_what_validators_return_is_what_the_view_gets(trip):
    given = {"origin": "oslo", "seats": None, "first": {"arrive": 1, "leave": None}, "notes": {"bags": None}}
    assert rest.parse(trip, given) == {
        "origin": "OSLO",
        "seats": 1,
        "first": {"arrive": 1, "leave": 24},
        "notes": {"bags": None},
        "checked": True,
    }


def test_unknown_fields_are_named_at_any_depth_beside_the_other_problems(trip):
    stop = {"arrive": 1, "stay": 2}
    given = {"origin": "oslo", "id": "x", "seats": "x", "first": stop, "stops": [stop], "spares": [stop]}
    found = problems(trip, given)
    assert list(found) == ["id", "first.stay", "stops.0.stay", "spares.0.stay", "seats"]
    assert found["first.stay"] == "Unknown field. The fields are: arrive, leave."
    assert list(problems(trip, given, wire.parse)) == ["seats"]


def test_the_good_fields_are_kept_for_further_checks(trip):
    assert rest.read(trip, {"origin": "oslo", "seats": "x"})[0] == {"origin": "OSLO"}


def test_a_blank_query_parameter_is_not_taken_for_an_absent_one(trip):
    assert list(problems(trip, QueryDict("origin=oslo&seats="))) == ["seats"]


def test_simultaneous_requests_each_see_their_own_data(base):
    both_have_begun = threading.Barrier(2, timeout=10)

    class Echo(base):
        word = rest.Text()

        def validate(self, values):
            both_have_begun.wait()
            return self.initial_data

    requests = [{"word": "yes"}, {"word": "no"}]
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(rest.parse, [Echo, Echo], requests)) == requests


def test_nothing_of_one_request_is_left_for_the_next(trip):
    assert problems(trip, {"origin": "oslo", "seats": 5})
    assert rest.parse(trip, {"origin": "oslo", "goal": "rome"})["goal"] == "rome"
    assert rest.parse(trip, {"origin": "bern"}) == {"origin": "BERN", "seats": 1, "checked": True}


def test_a_view_may_let_drf_raise(trip):
    with pytest.raises(serializers.ValidationError) as refusal:
        trip(data={}).is_valid(raise_exception=True)
    response = faults.api_exception_handler(refusal.value, {})
    assert response.status_code == 400
    assert json.loads(response.content)["error"]["problems"] == [
        {"field": "origin", "message": "This field is required."}
    ]


def test_a_serializer_may_change_a_field_that_was_not_sent(base):
    class Reasoned(base):
        reason = rest.Text(required=False)

        def __init__(self, *args, **kwargs):
            super().__init__(*args, **kwargs)
            self.fields["reason"].required = True

    assert problems(Reasoned, {}) == {"reason": "This field is required."}
