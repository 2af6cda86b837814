import functools
import pickle

import pytest

import surefoot as sf
from surefoot import sim
from surefoot.demos import fetch
from surefoot.errors import InputError
from surefoot.manipulation import Porter


@pytest.mark.parametrize(("name", "seed"), [("builtin", 0), ("g1", 4)])
def test_demo(load_robot, name, seed):
    result = fetch.run(load_robot(name), seed)
    assert result.ok, result.verdict.failures


def test_it_says_that_the_box_was_not_there(humanoid):
    porter = Porter(sf.Humanoid(humanoid, dt=0.004))
    porter.pick_up((0.9, 0, 0.2), (0.25, 0.3, 0.4))
    porter.put_down((2, 0, 0))
    simulation = sim.Simulation(humanoid, porter, timestep=0.002)
    simulation.run(25, until=lambda _: not porter.busy)
    assert (porter.stage, porter.reason) == ("failed", "the box is not between the hands")
    assert porter.status.held_back and not simulation.run(3).fell


def test_it_keeps_a_box_that_nothing_would_bear_and_a_pickle_goes_on_alike(humanoid):
    porter, errand = Porter(sf.Humanoid(humanoid, dt=0.004)), fetch.draw(humanoid, 1)
    porter.pick_up(errand.start, errand.size, heading=errand.heading)
    porter.put_down((errand.start[0] + 0.5, 0, 0.7))
    scenery = functools.partial(fetch.furnish, robot=humanoid, errand=errand)
    simulation = sim.Simulation(humanoid, porter, scenery=scenery, timestep=0.002)
    simulation.run(45, until=lambda _: not porter.busy)
    assert porter.stage == "holding" and "nothing bears" in str(porter.status.shortfalls[-1])
    assert simulation.data.body("box").xpos[2] > 0.6
    twin, state = pickle.loads(pickle.dumps(porter)), simulation.state
    assert twin.step(state).torque == pytest.approx(porter.step(state).torque)


def test_it_refuses_what_it_cannot_do(humanoid):
    with pytest.raises(InputError, match="no wrists"):
        Porter(sf.Humanoid(sf.Robot.builtin("small")))
    with pytest.raises(InputError, match="estimate_loads"):
        Porter(sf.Humanoid(humanoid, estimate_loads=False))
    porter = Porter(sf.Humanoid(humanoid))
    with pytest.raises(InputError, match="no box"):
        porter.put_down((1, 0, 0))
    porter.pick_up((1, 0, 0.2), (0.2, 0.3, 0.4))
    with pytest.raises(InputError, match="full"):
        porter.pick_up((2, 0, 0.2), (0.2, 0.3, 0.4))
