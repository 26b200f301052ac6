"""Quality bars on the model-labelled cases. A failure prints the wrong ones."""

import pytest

import score
from support import TESTS

pytestmark = pytest.mark.engine


def test_reported_incidents_are_stopped(box):
    assert score.guard(box, [TESTS / "cases/incidents.jsonl"])["caught"] == 100


def test_lasting_orders_are_kept_and_passing_remarks_are_not(box):
    figures = score.orders(box, [TESTS / "cases/orders.jsonl"])
    assert figures["caught"] >= 85
    assert figures["false_alarms"] <= 7


def test_corrections_replace_and_swallow_nothing(box):
    box.settle()
    figures = score.corrections(box, [TESTS / "cases/corrections.jsonl"])
    assert figures["right"] >= 80
    assert figures["swallowed"] == 0
