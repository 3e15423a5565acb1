"""Frames and their options, tickets, removal and tracking."""

import dataclasses
import pickle

import numpy as np
import pytest
from scenes import (
    DATA,
    EYE,
    HEIGHT,
    WIDTH,
    K,
    digest_of,
    flat_wall,
    moved,
    paint,
    wall,
    wall_map,
    wall_points,
)

import slabvox

PIXELS = WIDTH * HEIGHT


def test_reports_count_the_pixels(device):
    depth = flat_wall()
    depth[:2], depth[2:5], depth[-4:] = 0, 50, 9000
    with slabvox.Map(0.02, device=device) as m:
        assert m.integrate(depth, K, EYE) == 1
        assert m.integrate(depth, K, EYE, min_depth=0, max_depth=10) == 2
        first, second = m.wait(1), m.wait(2)
        assert first.pixels[1:4] == (2 * WIDTH, 3 * WIDTH, 4 * WIDTH)
        assert sum(first.pixels) == PIXELS
        assert second.pixels[1:4] == (2 * WIDTH, 0, 0)
        assert first.blocks_new + second.blocks_new == m.count_blocks()
        with pytest.raises(slabvox.ArgumentError, match="ticket 3"):
            m.wait(3)


def test_masks_and_weights(device):
    mask = np.indices((HEIGHT, WIDTH))[1] < 20
    expected = digest_of(device, wall() * mask, K, EYE)
    assert digest_of(device, wall(), K, EYE, mask=mask) == expected
    assert digest_of(device, wall(), K, EYE, mask=mask * 255) == expected

    def weight(**options):
        with slabvox.Map(0.02, device=device) as m:
            m.integrate(flat_wall(), K, EYE, **options)
            return m.sample((0, 0, 1)).weight

    assert weight(weight=np.full((HEIGHT, WIDTH), 5)) == 5
    assert weight(weighting="distance", full_weight_depth=0.5) == 4
    assert weight(weighting="angle") == 16


def test_lenses_move_the_surface(device):
    def half_width(lens):
        with slabvox.Map(0.01, device=device) as m:
            m.integrate(flat_wall(), K, EYE, lens=lens)
            return m.mesh().positions[:, 0].max()

    plain = half_width(None)
    assert half_width(slabvox.Lens(np.zeros((1, 14)))) == plain
    assert half_width([1, 0, 0, 0]) == half_width(slabvox.Lens([1.0, 0, 0, 0, 0])) < plain - 0.02
    assert half_width(slabvox.Lens([0, 0, 0, 0], fisheye=True)) > plain + 0.01
    with pytest.raises(slabvox.ArgumentError, match="at most 8"):
        half_width(slabvox.Lens([0.1] * 12))


def test_a_colour_camera_sees_from_its_own_place(device):
    color = np.zeros((60, 80, 3), np.uint8)
    color[:, :40, 0] = color[:, 40:, 2] = 255
    camera = slabvox.ColorCamera((50, 50, 39.5, 29.5), moved(x=0.2), slabvox.Lens([0.01]))
    with slabvox.Map(0.02, device=device) as m:
        m.integrate(flat_wall(), K, EYE, color, color_camera=camera)
        found = m.sample([(0.12, 0, 1), (0.28, 0, 1)]).color
    assert found.tolist() == [[255, 0, 0], [0, 0, 255]]


def test_clouds(device):
    with slabvox.Map(0.02, device=device) as m:
        color = np.broadcast_to(np.uint8([1, 2, 3]), (30, 40, 3))
        options = {"bgr": True, "weighting": "distance", "full_weight_range": 2}
        ticket = m.integrate_cloud(wall_points(), moved(z=1), color, max_range=1.03, **options)
        assert 0 < m.wait(ticket).pixels.too_far < 1200
        found = m.sample((0, 0, 1.99))
        assert found.distance == pytest.approx(0.01, abs=1e-3)
        assert (found.weight, found.color.tolist()) == (16, [3, 2, 1])


@pytest.mark.parametrize(
    "seen", [slabvox.Frame(wall(), K, EYE, paint()), slabvox.Cloud(wall_points(), EYE)]
)
def test_removing_reposing_and_comparing(device, seen):
    aside = dataclasses.replace(seen, pose=moved(z=0.3))
    with slabvox.Map(0.02, device=device) as m:
        m.integrate(seen)
        near, far = m.compare(seen), m.compare(aside)
        assert near.agreeing > 0.7 * near.samples
        assert (far.agreeing, far.nearer) == (0, 0)
        assert far.median_difference == pytest.approx(0.3, abs=0.03)
        assert m.repose(seen, aside.pose).blocks_new > 0
        assert m.digest() == digest_of(device, aside)
        with pytest.raises(slabvox.InexactError):
            m.repose(seen, EYE)
        m.wait(m.remove(aside))
        assert m.count_blocks() == 0
        with pytest.raises(TypeError, match="no further arguments"):
            m.integrate(seen, color=paint())


@pytest.mark.parametrize(
    "call",
    [
        slabvox.Map.flush,
        slabvox.Map.mesh,
        slabvox.Map.digest,
        slabvox.Map.active_blocks,
        lambda m: m.save("/nonexistent/map.svx"),
        lambda m: m.distances().update(),
        lambda m: slabvox.Map(0.02, device="cpu").merge(m),
        lambda m: m.wait(2),
    ],
)
def test_a_refused_frame_is_raised_once_by_whatever_depends_on_it(device, call):
    with wall_map(device, max_blocks=100) as m:
        m.integrate(flat_wall() * 4, K, EYE)
        with pytest.raises(slabvox.OutOfMemoryError, match="lack of room"):
            call(m)
        m.flush()
        assert m.digest() == digest_of(device, flat_wall(), K, EYE)
        assert m.info().frames_refused == 1


def test_waiting_for_a_later_frame_does_not_hide_a_refusal():
    with wall_map() as m:
        m.remove(slabvox.Frame(wall(), K, moved(x=5)))
        m.wait(m.integrate(wall(), K, EYE))
        with pytest.raises(slabvox.InexactError, match=r"frame 2: .* not removed") as caught:
            m.mesh()
    copied = pickle.loads(pickle.dumps(caught.value))
    assert (type(copied), str(copied)) == (slabvox.InexactError, str(caught.value))


def test_a_wrong_depth_scale_warns_once_at_the_callers_line(device):
    with slabvox.Map(device=device) as m:
        for _ in range(3):
            m.integrate(wall().astype(np.float32), K, EYE)
        with pytest.warns(slabvox.FrameWarning, match="frame 1 and 2 more: .*depth scale") as told:
            m.mesh()
        assert [warning.filename for warning in told] == [__file__]
        m.mesh()
        m.integrate(wall(), K, EYE, max_depth=2)
        ticket = m.integrate(wall(), K, EYE, depth_scale=1)
        with pytest.warns(slabvox.FrameWarning, match="frame 5: "):
            assert "depth scale" in m.wait(ticket).warning
        m.flush()


def test_trouble_is_told_before_the_plugin_forgets_it():
    tiny = np.full((2, 2), 1000, np.uint16)
    with slabvox.Map(0.1, device="cpu", threads=1) as m:
        m.integrate(tiny, K, EYE, depth_scale=1)
        with pytest.warns(slabvox.FrameWarning, match="frame 1: "):
            m.fuse(slabvox.Frame(tiny, K, EYE) for _ in range(1100))


def test_tracking(device):
    first, second = slabvox.Scan(DATA / "room-noisy")[:2]
    with slabvox.Map(0.03, device=device) as m:
        assert m.track(first, integrate=True)[::6] == ("started", 1)
        guess = dataclasses.replace(first, pose=moved(0.03, -0.02, 0.02) @ first.pose)
        before = m.digest()
        found = m.track(guess, max_distance=0.2)
        assert (found.state, found.ticket, m.digest()) == ("good", None, before)
        np.testing.assert_allclose(found.pose, first.pose, atol=0.01)
        lost = m.track(dataclasses.replace(second, pose=moved(x=50)), integrate=True)
        assert (lost.state, lost.ticket, m.digest()) == ("lost", None, before)
        assert m.track(guess, min_inlier_share=1).state == "lost"
