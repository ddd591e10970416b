import numpy as np

from oldbones.scene.pictures import nearest_indices, palettised, resampled


def test_shrinking_takes_the_mean():
    pixels = np.array([[[0, 0, 0], [200, 100, 50]]], np.uint8)
    assert resampled(pixels, 1, 1).tolist() == [[[100, 50, 25]]]


def test_transparent_pixels_do_not_tint_their_neighbours():
    pixels = np.array([[[255, 0, 0, 255], [0, 255, 0, 0]]], np.uint8)
    assert resampled(pixels, 1, 1).tolist() == [[[255, 0, 0, 128]]]


def test_few_colours_are_kept_exactly():
    rgb = np.random.default_rng(1).integers(0, 256, (16, 16, 3), np.uint8)
    indices, palette = palettised(rgb)
    assert (palette[indices] == rgb).all()


def test_many_colours_are_approximated():
    ramp = np.arange(64, dtype=np.uint8) * 4
    rgb = np.stack(np.broadcast_arrays(ramp[:, None], ramp[None], np.uint8(9)), -1)
    indices, palette = palettised(rgb, 16)
    assert len(palette) <= 16
    assert (palette[indices].astype(int) - rgb).std() < 16  # an even 4 by 4 grid, the best there is, gives 15.06


def test_nearest_indices():
    palette = np.array([[0, 0, 0], [255, 0, 0], [250, 250, 250]], np.uint8)
    rgb = np.array([[[200, 30, 30], [10, 10, 10], [200, 200, 200]]], np.uint8)
    assert nearest_indices(rgb, palette).tolist() == [[1, 0, 2]]
