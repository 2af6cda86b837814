"""The planner against closed forms and a search over a fine grid."""

import math

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from surefoot.walking._navigation.obstacles import give_way
from surefoot.walking._navigation.planner import shortest_way
from surefoot.walking._navigation.route import Polyline, plan_route

NONE = np.zeros(0, complex), np.zeros(0)


def length(points):
    return np.abs(np.diff(points)).sum()


def least_gap(points, centres, radii):
    points = np.asarray(points)
    dense = np.linspace(points[:-1], points[1:], 200).ravel()
    return (np.abs(dense[:, None] - centres) - radii).min()


def grid_length(start, goal, centres, radii, pitch=0.04):
    """The shortest way in 16 directions over a grid, which is at most 3% too long."""
    axis = np.arange(-4, 4, pitch)
    points = axis[:, None] + 1j * axis
    free = (np.abs(points[..., None] - centres) > radii).all(axis=-1).ravel()
    index, points = np.arange(points.size).reshape(points.shape), points.ravel()
    moves = [(1, 0), (0, 1), (1, 1), (1, -1), (2, 1), (2, -1), (1, 2), (1, -2)]
    a = np.tile(index[2:-2, 2:-2].ravel(), len(moves))
    b = a + np.repeat([x * len(axis) + y for x, y in moves], len(a) // len(moves))
    a, b = a[free[a] & free[b]], b[free[a] & free[b]]
    graph = coo_array((np.abs(points[a] - points[b]), (a, b)), shape=(len(points),) * 2)
    first, last = (np.abs(points - end).argmin() for end in (start, goal))
    return dijkstra(graph.tocsr(), directed=False, indices=first)[last]


def test_the_way_round_one_disc_is_two_tangents_and_an_arc():
    way = shortest_way(-2 + 0j, 2 + 0j, np.array([0j]), np.array([1.0]))
    assert length(way) == pytest.approx(2 * math.sqrt(3) + math.pi / 3, rel=1e-3)


@pytest.mark.parametrize("seed", range(12))
def test_it_finds_the_shortest_way_among_overlapping_discs(seed):
    random = np.random.default_rng(seed)
    start, goal = -2 - 1j, 2 + 1j
    centres, radii = random.uniform(-2.5, 2.5, (22, 2)) @ [1, 1j], random.uniform(0.2, 0.8, 22)
    kept = np.minimum(abs(centres - start), abs(centres - goal)) > radii + 0.1
    centres, radii = centres[kept], radii[kept]
    way = shortest_way(start, goal, centres, radii)
    # The grid hops over thin places and misses narrow ones, so it brackets the answer.
    least, most = (grid_length(start, goal, centres, radii + grown) for grown in (-0.04, 0.04))
    if way is None:
        assert most == math.inf
        return
    assert (way[0], way[-1]) == pytest.approx((start, goal))
    assert least_gap(way, centres, radii) > -0.003  # a chord of an arc
    assert least / 1.03 <= length(way) <= most


def test_it_backs_out_of_a_cul_de_sac():
    centres, radii = 1.5 * np.exp(1j * np.linspace(-2.4, 2.4, 14)), np.full(14, 0.4)
    way = shortest_way(0j, 3 + 0j, centres, radii)
    assert min(point.real for point in way) < -1.4
    assert least_gap(way, centres, radii) > -0.003


@pytest.mark.parametrize(("start", "goal"), [(0j, 3 + 0j), (3 + 0j, 0j)])
def test_a_closed_ring_has_no_way_in_or_out(start, goal):
    centres, radii = 1.5 * np.exp(2j * np.pi * np.arange(16) / 16), np.full(16, 0.3)
    assert "close every way to the goal" in plan_route(start, [goal], centres, radii, 0.1)


def test_the_margin_is_kept_where_it_can_be_and_given_up_in_a_narrow_door():
    ring, radii = 1.5 * np.exp(2j * np.pi * np.arange(1, 16) / 16), np.full(15, 0.55)
    through = plan_route(0j, [3 + 0j], ring, radii, 0.2)
    assert 0 <= least_gap(through.points, ring, radii) < 0.1
    past = plan_route(-3 + 0j, [3 + 0j], ring, radii, 0.2)
    assert least_gap(past.points, ring, radii) == pytest.approx(0.2, abs=0.003)


def test_a_covered_waypoint_is_left_out_but_a_covered_goal_is_refused():
    disc = np.array([1 + 1j]), np.array([0.3])
    assert plan_route(0j, [1 + 1j, 2 + 0j], *disc, 0.1).remaining == pytest.approx(2)
    assert "no room to stand at the goal (1, 1)" in plan_route(0j, [2, 1 + 1j], *disc, 0.1)


def test_a_robot_within_a_disc_is_led_out_of_it():
    route = plan_route(0.2j, [3 + 0.2j], np.array([0j]), np.array([0.5]), 0.1)
    assert route.direction(0.2j, 0.3).imag > 0.5


def test_the_heading_is_the_tangent_plus_the_arctangent_of_the_cross_track_error():
    route = Polyline([[0j, 5j]])
    assert route.advance(0.2 + 0.25j, 0.5) == pytest.approx(0.2, abs=0.005)
    assert np.angle(route.direction(0.2 + 0.25j, 0.5)) == pytest.approx(
        math.pi / 2 + math.atan(0.2 / 0.5)
    )


@pytest.mark.parametrize("waypoints", [[2, 0], [2, 2 + 2j, 2j, 0], [1, 1, 1 + 1j], [2, 0.5, 3]])
def test_a_point_that_follows_the_law_passes_every_waypoint(waypoints):
    route, path = plan_route(0j, waypoints, *NONE, 0.1), [0j]
    while route.remaining > 0.02 and len(path) < 1000:
        route.advance(path[-1], 0.3)
        path.append(path[-1] + 0.015 * route.direction(path[-1], 0.3))
    assert abs(path[-1] - waypoints[-1]) < 0.05
    assert np.abs(np.subtract.outer(path, waypoints)).min(axis=0).max() < 0.12


@pytest.mark.parametrize(("start", "velocity"), [(2 - 2j, 0.5j), (5, -0.5), (-2 + 0.1j, 1.0)])
def test_a_point_that_gives_way_is_not_hit_from_aside_ahead_or_behind(start, velocity):
    place, gaps, blind_gaps = 0j, [], []
    for time in np.arange(0, 12, 0.04):
        disc = np.array([start + velocity * time])
        place += 0.04 * give_way(0.5, 0.5, disc - place, np.array([velocity]), np.array([0.6]))
        gaps.append(abs(disc - place))
        blind_gaps.append(abs(disc - 0.5 * time))
    assert np.min(blind_gaps) < 0.15
    assert np.min(gaps) > 0.55
    assert place.real > 4
