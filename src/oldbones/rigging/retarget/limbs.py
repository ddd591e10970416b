"""Finding pairs of limbs, and the shoulder, elbow and wrist (or hip, knee and ankle) in each.

Two branches are a pair if their bones are equally long. That holds in any pose, whereas a CIR's rigid parts are known
only in the poses of its clips.
"""

from itertools import combinations

import numpy as np
from msgspec import Struct

from oldbones.rigging.retarget.skeleton import Skeleton
from oldbones.scene.algebra import dot, face_normals, length, unit
from oldbones.scene.arrays import Floats

Pair = tuple[int, int]
"""The first joints of two limbs."""

START, MIDDLE, END = 0, 1, 2
"""The stations of a limb's three main joints. A collar bone lies before them, and toes after."""

_MOST_SIBLINGS = 24
_MOST_CANDIDATES = 14  # the joints of one limb among which its main ones are sought
_UNLIKE = 0.25  # the difference at which two branches are no longer a pair
_SIDEWAYS = 0.6  # the least cosine between the side-to-side axis and the line between a pair
_FLATTEST = 0.01
_LEAST_TRUNK = 0.015  # a share of the surface
_AT_THE_END = 0.25  # what a pair counts for where the trunk ends, since that is more likely pigtails than arms
_ON_THE_BONE = 0.06  # how far off a straight bone a twist joint may lie, in lengths of that bone


class Limb(Struct, eq=False):
    joints: list[int]
    """From the trunk outwards."""
    stations: Floats
    """Where each joint lies on the scale of `START`, `MIDDLE` and `END`."""
    tip: Floats
    """The sole, or the end of the hand."""
    beside_end: list[int] = []
    """Fingers that start on the forearm, where one of them has to stand for the hand."""

    def at(self, station: int) -> int | None:
        found = np.flatnonzero(self.stations == station)
        return self.joints[found[-1]] if len(found) else None

    @property
    def start(self) -> int:
        return self.joints[np.abs(self.stations).argmin()]


def find_pairs(skeleton: Skeleton) -> tuple[list[Pair], Floats]:
    """Return the pairs that branch from the body's middle, and the side-to-side axis, which may point either way."""
    candidates = {joint: _candidates(skeleton, joint) for joint in skeleton.joints}
    bulks = _bulks(skeleton)
    worths = skeleton.reaches / skeleton.size * np.sqrt(bulks)
    votes = np.diag([1e-12, 0, 0])
    for difference, (a, b), between in (found for siblings in candidates.values() for found in siblings):
        votes += min(worths[a], worths[b]) * np.exp(-20 * difference) * np.outer(between, between)
    axis = np.linalg.eigh(votes)[1][:, -1]

    ranks: dict[Pair, float] = {}
    middle = skeleton.joints[:1]
    for joint in middle:
        single, pairs = dict.fromkeys(skeleton.children[joint]), []
        for _, (a, b), between in candidates[joint]:
            if a in single and b in single and abs(between @ axis) > _SIDEWAYS:
                pairs.append((a, b) if between @ axis > 0 else (b, a))
                del single[a], single[b]
        middle += single
        carries_on = bulks[list(single)].max(initial=0) > _LEAST_TRUNK
        ranks |= {(a, b): min(worths[a], worths[b]) * (1 if carries_on else _AT_THE_END) for a, b in pairs}
    return sorted(ranks, key=lambda pair: -ranks[pair]), axis


def _bulks(skeleton: Skeleton) -> Floats:
    """Return (nodes,) loads in which a sheet, such as a cape or a wing, counts for little however large it is.

    The normals n of a limb spread in two directions and those of a sheet in one, so the ratio of the two largest
    eigenvalues of Σ area n nᵀ is near 1 for the first and near 0 for the second.
    """
    body = skeleton.body
    normals = face_normals(body.points[body.triangles])
    spreads = (normals[:, :, None] * unit(normals)[:, None]).reshape(-1, 9)
    shares = skeleton.flesh.multiply(1 / body.areas[:, None]).tocsr()
    sums = sum(shares[corners].T @ spreads for corners in body.triangles.T)
    _, second, first = np.linalg.eigvalsh(np.reshape(sums, (-1, 3, 3))).T
    bulks = skeleton.masses * np.maximum(second / (first + 1e-300), _FLATTEST)
    for joint in reversed(skeleton.joints[1:]):
        bulks[skeleton.parents[joint]] += bulks[joint]
    return bulks


def _candidates(skeleton: Skeleton, parent: int) -> list[tuple[float, Pair, Floats]]:
    """Return the like pairs of a joint's children, best first, with their difference and the direction between."""
    siblings = sorted(skeleton.children[parent], key=lambda joint: -skeleton.loads[joint])[:_MOST_SIBLINGS]
    chains = {joint: skeleton.chain(joint, 3) for joint in siblings if len(siblings) > 1}
    found = []
    for a, b in combinations(chains, 2):
        count = min(len(chains[a]), len(chains[b]))
        first, second = (_outline(skeleton, parent, chains[joint][:count]) for joint in (a, b))
        bones = length(np.diff([first, second], axis=1))
        masses = [skeleton.masses[chains[joint][:2]].sum() + 1e-9 for joint in (a, b)]
        difference = np.abs(bones[0] - bones[1]).sum() / (bones.sum() / 2 + 1e-300)
        difference += 0.1 * abs(np.log(masses[0] / masses[1])) + 0.1 * abs(len(chains[a]) - len(chains[b]))
        if difference < _UNLIKE:
            apart = length(first[1] - second[1]) > 0.01 * skeleton.size  # collar bones may start at one point
            found.append((float(difference), (a, b), unit((first - second)[1 if apart else 2])))
    return sorted(found, key=lambda candidate: candidate[:2])


def _outline(skeleton: Skeleton, parent: int, chain: list[int]) -> Floats:
    """Return the points along a branch. A lone joint has no bone, so its flesh stands in."""
    return np.concatenate([skeleton.origins[[parent, *chain]], skeleton.centres[chain if len(chain) == 1 else []]])


def trace_limb(skeleton: Skeleton, first: int, down: Floats | None) -> Limb:
    """Follow a limb from its first joint. `down` is given for a leg."""
    chain = skeleton.chain(first)
    last = skeleton.origins[chain[-1]]
    onwards = unit(skeleton.centres[chain[-1]] - last) if down is None else down
    points = np.array([*skeleton.origins[chain], skeleton.boundary(chain[-1:], last, onwards)])
    along = skeleton.distances_along(points)
    main = _main_joints(skeleton, chain, points, is_leg=down is not None)
    if main is None:
        shares = along[:-1] / along[-1]
        start = int(np.count_nonzero(shares < 0.25)) - 1
        return Limb(
            chain,
            np.where(shares < 0.25, np.arange(len(chain)) - start, np.where(shares < 0.7, MIDDLE, END)),
            points[-1],
        )

    start, middle, end = main
    if end + 1 < len(chain) and skeleton.masses[chain[end]] < 0.2 * skeleton.masses[chain[end + 1]]:
        end += bool(along[end + 1] - along[end] < 0.35 * (along[end] - along[middle]))  # a bare wrist, then the hand
    order = np.arange(len(chain))
    stations = np.interp(along[:-1], along[[start, middle, end]], (START, MIDDLE, END))
    stations += np.minimum(order - start, 0) + np.maximum(order - end, 0)
    if end == len(chain):
        return Limb(chain, stations, points[-1])
    if down is not None:
        return Limb(chain, stations, skeleton.boundary(skeleton.subtree(chain[middle]), points[end], down))
    siblings = [
        joint for joint in skeleton.children[chain[end - 1]] if joint != chain[end] and skeleton.children[joint]
    ]
    fingers = [j for j in siblings if length(skeleton.origins[j] - points[end]) < 0.25 * (along[end] - along[middle])]
    # The hand's length is not taken from its flesh, which may include a sword.
    return Limb(chain, stations, points[end] + 0.4 * (points[end] - points[middle]), fingers)


def _main_joints(skeleton: Skeleton, chain: list[int], points: Floats, is_leg: bool) -> tuple[int, int, int] | None:
    """Choose the three points that best make two long, straight bones of like length, if any do.

    The last point is not a joint but the end of the flesh, which serves a limb without a wrist or ankle.
    """
    along = skeleton.distances_along(points)
    # Fingers fan out from the hand, or from the forearm itself if the hand has no joint.
    fans = np.array([sum(bool(skeleton.children[child]) for child in skeleton.children[joint]) > 1 for joint in chain])
    end_costs = 3 * (1 - along / along[-1]) + np.append(-0.5 * fans, 1)
    start_costs = 8 * (along / along[-1]) ** (1 if is_leg else 2)
    best, lowest = None, 4.0
    for start, middle, end in combinations(range(min(len(points), _MOST_CANDIDATES)), 3):
        upper, lower = along[middle] - along[start], along[end] - along[middle]
        if end == len(chain) and not is_leg:
            lower /= 1.5  # it includes the hand
        if min(upper, lower) < 0.02 * skeleton.size:
            continue
        cost = 2 * np.log(upper / lower) ** 2 + start_costs[start] + end_costs[end] + 2 * fans[middle + 1 : end].any()
        cost += _passing_cost(points[start : middle + 1]) + _passing_cost(points[middle : end + 1])
        if cost < lowest:
            best, lowest = (start, middle, end), cost
    return best


def _passing_cost(points: Floats) -> float:
    """Rate the points between the first and the last as twist joints, which lie on the bone and well along it."""
    bone, offsets = points[-1] - points[0], points[1:-1] - points[0]
    squared = dot(bone, bone) + 1e-300
    off_line, along = length(np.cross(offsets, bone)) / squared, offsets @ bone / squared
    return float((0.25 + np.minimum((off_line / _ON_THE_BONE) ** 2, 1.5) + ((along > 0.01) & (along < 0.2))).sum())
