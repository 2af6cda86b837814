import itertools

import numpy as np
import pytest

import surefoot as sf
from surefoot import sim
from surefoot.mechanics.balance_states import classify, transitions
from surefoot.mechanics.pendulums import linear_state


def changes(states):
    return {(a, b) for a, b in itertools.pairwise(states) if a != b}


def test_a_pendulum_makes_those_transitions_and_no_others():
    seen, time = set(), np.linspace(0, 0.6, 300)
    for x, xi, zmp in itertools.product((-0.25, 0, 0.25), (-0.2, -0.08, 0.08, 0.2), (-0.08, 0.08)):
        path = zip(*linear_state(x, 3 * (xi - x), zmp, 3, time), strict=True)
        seen |= changes([classify(*each, (-0.1, 0.1), 3) for each in path])
    assert seen == transitions() < transitions(pushed=True)


@pytest.mark.parametrize(
    ("impulse", "names"),
    [(15, ["balanced"]), *((size, ["balanced", "doomed", "falling"]) for size in (45, -45))],
)
def test_so_does_a_pushed_robot(humanoid, impulse, names):
    balancer = sf.Balancer(humanoid, dt=0.004, stabiliser="dcm")
    pushes = [sim.Push((impulse, 0), start=0.05)]
    run = sim.Simulation(humanoid, balancer, pushes=pushes, timestep=0.002).run(0.7)
    sole, w = humanoid.feet[0].polygon[:, 0], np.sqrt(9.81 / run.com[0, 2])
    states = [
        classify(x, v, (sole.min(), sole.max()), w)
        for x, v in zip(run.com[:, 0], run.com_velocity[:, 0], strict=True)
    ]
    assert changes(states) <= transitions()
    assert [name for name, _ in itertools.groupby(state.name for state in states)] == names
