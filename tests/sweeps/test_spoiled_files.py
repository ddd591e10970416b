"""A seeded share of the sweeps that `fuzz/run.py` runs in full."""

from contextlib import suppress

import pytest

import oldbones

from support.sweeps.samples import SAMPLES
from support.sweeps.trial import Trial

TRIES = 30  # of each sample, roughly


@pytest.mark.parametrize("name", SAMPLES)
def test_cuts_and_spoiled_fields_end_in_a_message_or_in_sound_output(name, tmp_path):
    sample = SAMPLES[name]
    trial = Trial(sample, tmp_path)
    trial.attempt(sample.data)
    assert not trial.refused
    share = TRIES / sum(1 for _ in sample.possible_changes())
    for change, data in sample.changes(share):
        print(change)  # the last line shows with a failure
        trial.attempt(data, change)
    assert trial.validator_findings() == []


def test_a_larger_share_of_gltf_fields_on_the_way_to_glb_alone(tmp_path):
    trial = Trial(SAMPLES["glb"], tmp_path)
    for change, data in trial.sample.changes(0.08):
        print(change)
        with suppress(oldbones.Error):
            oldbones.convert(data, tmp_path / "out.glb", force=True)
            trial.keep((tmp_path / "out.glb").read_bytes(), change)
    assert trial.validator_findings() == []


@pytest.mark.parametrize("name", ["glb", "gltf"])
def test_a_gltf_cut_at_any_length_is_refused(name):
    data = SAMPLES[name].data
    for length in range(len(data)):
        with pytest.raises(oldbones.InputError):
            oldbones.load(data[:length])
