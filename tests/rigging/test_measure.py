import numpy as np
import pytest
from msgspec.structs import replace

from oldbones.diagnostics import Report
from oldbones.rigging.measure import deviation, report_deviation
from oldbones.scene import Clip, Influences, Material, Mesh, Morph, MorphChannel, Node, Scene

from support.limbs import curves, gaps, keeping_heaviest, limb, turn


def triangle(*clips):
    """Its box is 3 by 4, so its diagonal is 5."""
    part = Influences.rigid(0, np.array([[0, 0, 0], [3, 0, 0], [0, 4, 0.0]]), np.tile([0, 0, 1.0], (3, 1)))
    return Scene("", [Node("")], [Mesh("", 0, part, np.array([[0, 1, 2]]), 0)], [Material("")], clips=list(clips))


def test_errors_are_shares_of_the_diagonal_and_clips_count_equally():
    truth = triangle(Clip("long", 9.0), Clip("slide", 1.0))
    result = triangle(Clip("slide", 1.0, curves(n0={0: (0, 0, 0), 1: (0, 0, 1)})), Clip("long", 9.0))
    found = deviation(truth, result)
    assert (found.largest, found.mean, found.largest_degrees) == pytest.approx((0.2, 0.05, 0))


def test_normals_are_measured_in_degrees():
    turned = replace(triangle(), nodes=[Node("", rotation=turn([1, 0, 0], 30))])
    found = deviation(triangle(), turned)
    assert (found.largest_degrees, found.mean_degrees) == pytest.approx((30, 30))


def test_a_dropped_morph_is_measured():
    truth = triangle(Clip("puff", 1.0, morph_weights=curves(n0={0: [0], 1: [1]})))
    truth.morph_channels = [MorphChannel("puff")]
    truth.meshes[0].morphs = [Morph(0, np.tile([0, 0, 2.0], (3, 1, 1)))]
    assert deviation(truth, triangle(Clip("puff", 1.0))).largest == pytest.approx(0.4)


def test_the_figures_agree_with_plain_posing():
    scene = limb()
    cut = keeping_heaviest(scene, 2)
    distances = gaps(scene, cut, np.linspace(0, 1, 18)) / np.linalg.norm(np.ptp(scene.pose(0), axis=0))
    found = deviation(scene, cut)
    assert (found.largest, found.mean) == pytest.approx((distances.max(), distances.mean()))


def test_only_a_real_difference_is_a_loss():
    scene, exact, lossy = limb(), Report(), Report()
    report_deviation(deviation(scene, scene), exact)
    report_deviation(deviation(scene, keeping_heaviest(scene, 1)), lossy)
    assert (exact.diagnostics, exact.figures["max_error"]) == ([], 0)
    assert [d.code for d in lossy.warnings] == ["SURFACE_ERROR"]
    assert f"{lossy.figures['max_error']:.1e}" in lossy.warnings[0].message
