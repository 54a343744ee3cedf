from typing import Annotated, Any, Literal

import numpy as np
import pytest
from msgspec import Meta

from gridexplore.errors import FieldError
from gridexplore.support.labels import join_options, split_options
from gridexplore.support.options import Probability, Schema, convert, doc


class Span(Schema, frozen=True, kw_only=True):
    low: float
    high: float = 1.0

    def __post_init__(self):
        if self.low > self.high:
            raise ValueError("low is above high")


class Example(Schema, frozen=True, kw_only=True):
    hook: Annotated[Any, doc("Anything")] = None
    chance: Probability = 0.0
    size: Annotated[int, Meta(gt=0)] | None = 1
    mode: Literal["fast", "slow"] = "fast"
    title: str | None = None
    pair: tuple[float, float] = (0, 1)
    spans: tuple[Span, ...] = ()


@pytest.mark.parametrize("thing", [np.zeros(3), float("inf"), 10**30, "auto", {"A-b": 1}, len, Span])
def test_a_key_of_any_type_passes_an_object_through(thing):
    assert convert({"hook": thing}, Example).hook is thing


def test_values_are_read_as_people_mean_them():
    table = {"Chance": np.int64(1), "size": "auto", "mode": "SLOW", "title": "auto", "spans": [{"low": 0}]}
    read = convert(table, Example)
    assert read == Example(chance=1.0, size=None, mode="slow", title="auto", spans=(Span(low=0.0),))
    assert type(read.chance) is float
    assert type(convert({"size": 50.0}, Example).size) is int


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"chance": 1.5}, "chance: expected a number <= 1.0, got 1.5"),
        ({"chance": True}, "chance: expected a number, got True"),
        ({"chance": [1]}, "chance: expected a number, got a list"),
        ({"size": 0}, "size: expected a whole number > 0, got 0"),
        ({"size": 1.5}, "size: expected a whole number, got 1.5"),
        ({"mode": "fsat"}, "mode: unknown value 'fsat'; did you mean 'fast'?"),
        ({"mode": 1}, "mode: expected fast or slow, got 1"),
        ({"pair": [1]}, "pair: expected a list of 2 values, got 1"),
        ({"spans": [{"low": 0}, {}]}, "spans[1]: missing key `low`"),
        ({"spans": [{"low": "x"}]}, "spans[0].low: expected a number, got 'x'"),
        ({"spans": [{"low": 2}]}, "spans[0]: low is above high"),
    ],
)
def test_a_fault_names_its_key(table, message):
    with pytest.raises(FieldError) as raised:
        convert(table, Example)
    assert str(raised.value) == message


@pytest.mark.parametrize(
    ("label", "name", "options"),
    [
        ("ucb-vi:bonus=mine.py::f,c=0.3", "ucb-vi", {"bonus": "mine.py::f", "c": 0.3}),
        ("pkg.mod::Class:k=v", "pkg.mod::Class", {"k": "v"}),
        (r"C:\my maps\a.txt:slip=0.2", r"C:\my maps\a.txt", {"slip": 0.2}),
        (r"ucb-vi:bonus=D:\a,b\mine.py::f,c=1", "ucb-vi", {"bonus": r"D:\a,b\mine.py::f", "c": 1}),
        ('gym:pay=[1,-1,0.5],desc=["SF","FG"]', "gym", {"pay": [1, -1, 0.5], "desc": ["SF", "FG"]}),
        (
            "a:b=[[true],[]],c=[draft],d=2027-01-04",
            "a",
            {"b": [[True], []], "c": "[draft]", "d": "2027-01-04"},
        ),
    ],
)
def test_a_label_is_split_and_joined_again(label, name, options):
    assert split_options(label) == (name, options)
    assert join_options(name, options) == label
