import numpy as np
import pytest

from oldbones.rigging.surface import Surface

TRIANGLE = np.array([[0.0, 0, 0], [4, 0, 0], [0, 4, 0]])


@pytest.mark.parametrize(
    ("query", "barycentric", "distance"),
    [
        ((1, 2, 3), (0.25, 0.25, 0.5), 3),
        ((1, -3, 4), (0.75, 0.25, 0), 5),
        ((3, 3, 0), (0, 0.5, 0.5), 2**0.5),
        ((7, -4, 0), (0, 1, 0), 5),
    ],
)
def test_face_edges_and_corner(query, barycentric, distance):
    found = Surface(TRIANGLE, np.array([[0, 1, 2]])).closest(np.array([query], float))
    assert found.barycentric[0] == pytest.approx(barycentric)
    assert found.distances[0] == pytest.approx(distance)


def test_mixed_and_degenerate_triangles_agree_with_trying_each():
    random = np.random.default_rng(1)
    corners = random.normal(size=(150, 1, 3)) + random.normal(size=(150, 3, 3)) * 10 ** random.uniform(
        -3, 1, (150, 1, 1)
    )
    corners[:10, 1] = corners[:10, 0]
    corners[10:20] = corners[10:20, :1]
    queries = random.normal(size=(4000, 3)) * 2
    found = Surface(corners.reshape(-1, 3), np.arange(450).reshape(-1, 3)).closest(queries)
    each = [Surface(one, np.array([[0, 1, 2]])).closest(queries[:300]).distances for one in corners]
    assert found.distances[:300] == pytest.approx(np.min(each, 0))
    points = np.einsum("qc,qci->qi", found.barycentric, corners[found.triangles])
    assert np.linalg.norm(points - queries, axis=1) == pytest.approx(found.distances)


def test_a_penalty_passes_over_the_nearer_triangle():
    surface = Surface(np.concatenate([TRIANGLE, TRIANGLE - (0, 0, 1)]), np.array([[0, 1, 2], [3, 4, 5]]))
    found = surface.closest(np.array([[1.0, 1, 1]]), lambda _, triangles: 5.0 * (triangles == 0))
    assert (found.triangles[0], found.distances[0]) == (1, 2)
