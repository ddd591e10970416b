"""scipy is the independent judge."""

import numpy as np
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation, Slerp

from oldbones.scene import algebra

TURNS = Rotation.concatenate([Rotation.random(50, 1), Rotation.from_rotvec(np.pi * np.eye(3))])
OTHERS = Rotation.random(len(TURNS), 2)


def test_quaternions_and_matrices_agree():
    assert_allclose(algebra.rotation_matrix(TURNS.as_quat()), TURNS.as_matrix(), atol=1e-12)
    assert_allclose(np.abs(algebra.dot(algebra.quaternion(TURNS.as_matrix()), TURNS.as_quat())), 1)


def test_multiplication_applies_the_right_factor_first():
    product = algebra.multiply(TURNS.as_quat(), OTHERS.as_quat())
    assert_allclose(algebra.rotation_matrix(product), (TURNS * OTHERS).as_matrix(), atol=1e-12)


def test_slerp_takes_the_short_way():
    expected = Slerp(np.arange(len(OTHERS)), OTHERS)(np.arange(len(OTHERS) - 1) + 0.3)
    found = algebra.slerp(OTHERS.as_quat()[:-1], -OTHERS.as_quat()[1:], np.array(0.3))
    assert_allclose(algebra.rotation_matrix(found), expected.as_matrix(), atol=1e-12)


def test_decompose_undoes_compose_even_with_mirrors_and_zeros():
    random = np.random.default_rng(3)
    scales = random.normal(size=(len(TURNS), 3))
    scales[0, 1] = 0
    matrices = algebra.compose(random.normal(size=scales.shape), TURNS.as_quat(), scales)
    assert_allclose(algebra.compose(*algebra.decompose(matrices)), matrices, atol=1e-12)


def test_cofactors_are_the_inverse_transpose_times_a_positive_number():
    linear = np.random.default_rng(4).normal(size=(20, 3, 3))
    expected = np.linalg.inv(linear).swapaxes(1, 2) * np.abs(np.linalg.det(linear))[:, None, None]
    assert_allclose(algebra.cofactors(linear), expected, atol=1e-10)
