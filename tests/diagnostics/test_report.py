import pickle

import pytest

from oldbones import InputError, LossError, Report
from oldbones.diagnostics import codes, limits


def test_a_message_names_file_field_and_offset():
    diagnostic = codes.JOINT_OUT_OF_RANGE("joint 41 is used", file="hero.cir", path="/groups/2", offset=0x1A40)
    assert str(diagnostic) == "hero.cir: error JOINT_OUT_OF_RANGE at /groups/2 (byte 0x1a40): joint 41 is used"


def test_control_characters_are_escaped():
    assert str(codes.RENAMED("æ\x1b[2J\u202e\n")) == "note RENAMED: æ\\x1b[2J\\u202e\\n"


def test_repeats_are_counted():
    report = Report("hero.cir")
    report.add(codes.TEXTURE_MISSING("gone", count=2))
    report.add(codes.TEXTURE_MISSING("gone"))
    assert [(d.file, d.count) for d in report.diagnostics] == [("hero.cir", 3)]


def test_strictness_passes_notes_and_refuses_losses():
    report = Report(diagnostics=[codes.RENAMED("fine")])
    report.require_exact()
    report.add(codes.FEATURE_DROPPED("a light"))
    with pytest.raises(LossError, match="FEATURE_DROPPED: a light"):
        report.require_exact()


@pytest.mark.parametrize("found", [limits.NODES.most + 1, float("nan")])
def test_a_limit_refuses_with_an_error_that_crosses_processes(found):
    with pytest.raises(InputError, match="limit of 65,000") as caught:
        limits.NODES.check(found, file="big.cir")
    assert pickle.loads(pickle.dumps(caught.value)).diagnostic == caught.value.diagnostic


def test_repeats_are_counted_after_the_list_was_extended_cleared_or_pickled():
    report = Report("hero.cir")
    report.add(codes.RENAMED("first"))
    report.include(Report(diagnostics=[codes.RENAMED("second", file="hero.cir")]))
    for each in (report, pickle.loads(pickle.dumps(report))):
        each.add(codes.RENAMED("second"))
        assert [d.count for d in each.diagnostics] == [1, 2]
    report.diagnostics.clear()
    for message in ("third", "first", "first"):
        report.add(codes.RENAMED(message))
    assert [(d.message, d.count) for d in report.diagnostics] == [("third", 1), ("first", 2)]
