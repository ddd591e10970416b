"""Choosing the joints, weights and shift of many vertices at once. Vertices run along every array's last axis.

With x = (shift, 1), joint k puts a vertex at `y_k = S_k x` in some pose, and it belongs at z. Under weights u, the
mean squared error is, but for a constant,

    Σ_kl u_k u_l xᵀ Q_kl x - 2 Σ_k u_k xᵀ t_k        where Q_kl = mean(S_kᵀ S_l) and t_k = mean(S_kᵀ z)

For given weights the best shift is a linear solve. The weights then take a Gauss-Newton step that allows for the
shift following them. Solving for the two in turn crawls where the clips keep a limb bent, since either can mimic
the other there.
"""

from itertools import combinations

import numpy as np
from msgspec import Struct

from oldbones.scene.arrays import Floats, Integers

_STEPS = 2
_RIDGE = 1e-12


class Problem(Struct, eq=False):
    """V vertices that each choose among K joints."""

    forms: Floats
    """(K, K, 4, 4, V): Q."""
    targets: Floats
    """(K, 4, V): t."""
    weights: Floats
    """(K, V), as the source has them."""


def best_fit(problem: Problem, count: int) -> tuple[Integers, Floats, Floats]:
    """Try each choice of `count` joints. Return the best (V, count) slots, their weights, and the (V, 3) shifts."""
    choices = np.array(list(combinations(range(len(problem.weights)), count)))
    tried = []
    for slots in choices:
        forms, targets = problem.forms[slots[:, None], slots], problem.targets[slots]
        weights = problem.weights[slots] / problem.weights[slots].sum(0)
        for step in range(_STEPS + 1 if count > 1 else 1):
            blended = np.einsum("kv,kijv->ijv", weights, np.einsum("lv,klijv->kijv", weights, forms))
            x, cost = _best_shift(blended, np.einsum("kv,kiv->iv", weights, targets))
            tried.append((cost, np.broadcast_to(slots[:, None], weights.shape), weights, x[:3]))
            if count > 1 and step < _STEPS:
                weights = _better_weights(forms, targets, weights, x, blended)
    costs, *answers = map(np.array, zip(*tried, strict=True))
    best = np.nan_to_num(costs, nan=np.inf).argmin(0)
    chosen, weights, shifts = (answer[best, :, np.arange(len(best))] for answer in answers)
    return chosen, weights, shifts


def _best_shift(form: Floats, target: Floats) -> tuple[Floats, Floats]:
    """Return the (4, V) x that makes `xᵀ form x - 2 xᵀ target` least, and that (V,) cost."""
    x = np.ones_like(target)
    x[:3] = _solve(form[:3, :3], (target[:3] - form[:3, 3])[:, None])[:, 0]
    return x, np.einsum("iv,iv->v", x, np.einsum("ijv,jv->iv", form, x) - 2 * target)


def _better_weights(forms: Floats, targets: Floats, weights: Floats, x: Floats, blended: Floats) -> Floats:
    turned = np.einsum("klijv,jv->kliv", forms, x)
    hessian = np.einsum("kliv,iv->klv", turned, x)
    slope = np.einsum("klv,lv->kv", hessian, weights) - np.einsum("kiv,iv->kv", targets, x)
    coupling = np.einsum("kv,kliv->ilv", weights, turned[:, :, :3])
    hessian -= np.einsum("ikv,ilv->klv", coupling, _solve(blended[:3, :3], coupling))
    # The first weight gives whatever the others gain, so that they still sum to 1.
    reduced = hessian[1:, 1:] - hessian[1:, :1] - hessian[:1, 1:] + hessian[0, 0]
    gains = _solve(reduced, (slope[0] - slope[1:])[:, None])[:, 0]
    moved = np.maximum(weights + np.concatenate([-gains.sum(0, keepdims=True), gains]), 0)
    return moved / moved.sum(0)


def _solve(matrix: Floats, right: Floats) -> Floats:
    """Solve (n, n, V) positive semi-definite systems for (n, m, V), leaving at 0 what they do not determine.

    Elimination along the last axis is several times faster than `np.linalg.solve` on such small ones.
    """
    size = len(matrix)
    table = np.concatenate([matrix, right], 1)
    least = _RIDGE * np.abs(np.einsum("iiv->v", matrix))
    for row in range(size):
        pivot = table[row] / np.where(table[row, row] > least, table[row, row], np.inf)
        table -= table[:, row, None] * pivot
        table[row] = pivot
    return table[:, size:]
