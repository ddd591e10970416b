"""Scales that are each within limits, but overflow or vanish when they are multiplied down a chain."""

import pytest

import oldbones

from support.gltfs import Gltf
from support.sweeps.samples import among
from support.sweeps.trial import Trial

JOINTS = 8


def chain(scale):
    """A triangle that all joints move."""
    gltf = Gltf().skin([range(JOINTS)] * 3, [[1 / JOINTS] * JOINTS] * 3, [(0, joint, 0) for joint in range(JOINTS)])
    gltf["scenes"][0]["nodes"] = [0, 1]
    for index, node in enumerate(gltf["nodes"][1:], 1):
        node |= {"scale": scale, "rotation": [0.5] * 4} | ({"children": [index + 1]} if index < JOINTS else {})
    return gltf.glb()


@pytest.mark.parametrize("output", ["a.glb", "a.cir", "a.niff", "a.obj"])
def test_an_overflow_is_refused(tmp_path, output):
    with pytest.raises(oldbones.InputError, match="LIMIT_EXCEEDED"):
        oldbones.convert(chain([1e11] * 3), tmp_path / output)


def test_vanishing_scales_end_in_sound_output(tmp_path):
    trial = Trial(among({"a.glb": b""}, "a.glb"), tmp_path)
    for scale in ([0, 0, 0], [1e-40] * 3, [1e-20] * 3, [1e-40, 1, 1]):
        trial.attempt(chain(scale), str(scale))
    assert (trial.refused, trial.validator_findings()) == (0, [])
