import itertools
import math

import numpy as np
import pytest

import surefoot as sf
from surefoot import sim
from surefoot.demos import sand, stones
from surefoot.walking import Foothold, FootstepWalker


@pytest.mark.parametrize("name", ["builtin", "g1"])
def test_stones_demo(load_robot, name):
    result = stones.run(load_robot(name))
    recording = result.recording
    assert result.ok
    assert result.figures["landings"] == len(stones.STONES)
    assert result.figures["worst_miss_m"] < 0.0015
    # Continuous double support: the load passes from foot to foot without a jump.
    loads = recording.foot_wrenches[recording.time > 0.1, :, 2] / (9.81 * recording.mass)
    assert np.abs(np.diff(loads, axis=0)).max() < 0.2


def test_sand_demo():
    result = sand.run()
    assert result.ok
    assert [row["fell"] for row in result.figures.values()] == [False, False, False, True]
    controlled = result.figures["loose sand, briskly, with landing control"]
    assert controlled["distance_m"] > 2
    assert controlled["sinkage_m"] > 0.05
    assert np.linalg.norm(result.recording.com_velocity[-1]) < 0.05


def test_g1s_narrow_soles_need_landing_control_even_on_dry_sand(g1):
    assert not sand.walk(g1, "dry sand", "capture").reason
    assert sand.walk(g1, "dry sand", "given").recording().fell


def simulated(robot, walker, **options):
    return sim.Simulation(robot, walker, timestep=0.002, **options)


@pytest.mark.parametrize("heel_to_toe", [True, False])
def test_it_turns_through_half_a_turn_and_rolls_its_pressure_if_told(humanoid, heel_to_toe):
    walker = FootstepWalker(humanoid, 0.004, heel_to_toe=heel_to_toe)
    centre, footholds = 1.2j * np.exp(2.9j), []
    for i, turn in enumerate([0.2, 0.4, 0.6, 0.6]):
        place = centre - (1.2 - 0.1 * (-1) ** i) * 1j * np.exp(1j * (2.9 + turn))
        heading = math.remainder(2.9 + turn, math.tau)
        footholds.append(
            Foothold(("left", "right")[i % 2], (place.real, place.imag, 0), heading=heading)
        )
    walker.walk(footholds)
    recording = simulated(humanoid, walker, pose=(0, 0, 2.9)).run(4)
    assert walker.status.phase == "standing"
    ends = np.array([each.position for each in footholds[2:]])
    assert recording.sole_positions[-1] == pytest.approx(ends, abs=0.005)
    assert recording.sole_rotations[-1, 0, :2, 0] == pytest.approx(
        [math.cos(3.5), math.sin(3.5)], abs=0.02
    )
    on_left = (recording.phase == "swing") & (np.abs(recording.time - 1.8) < 0.25)
    wrench = recording.foot_wrenches[on_left, 0]
    pressure = -wrench[:, 4] / wrench[:, 2]
    assert pressure[-1] - pressure[0] == pytest.approx(0.08 * heel_to_toe, abs=0.025)


@pytest.mark.parametrize(("name", "length"), [("builtin", 0.86), ("g1", 0.6)])
def test_rolling_soles_take_steps_that_are_too_long_for_flat_ones(load_robot, name, length):
    robot = load_robot(name)
    stance, ahead = sf.control.Kinematics(robot), length * np.cumsum([0.6, 1, 1, 1, 0.6, 0])
    places = [(x, stance.position(robot.feet[i % 2])[1], 0) for i, x in enumerate(ahead)]

    def walk(rolling):
        walker = FootstepWalker(robot, 0.004, rolling_soles=rolling)
        walker.walk(Foothold(("left", "right")[i % 2], place) for i, place in enumerate(places))
        run = simulated(robot, walker).run(9, until=lambda _: walker.status.phase == "standing")
        lifts = np.flatnonzero(np.diff((run.phase == "swing").astype(int)) > 0)
        landed = [run.sole_positions[row, i % 2] for i, row in enumerate([*lifts[1:], -1])]
        return run, not run.fell and np.allclose(landed, places, atol=0.02)

    run, landed = walk(True)
    assert landed and not walk(False)[1]
    pitch = -run.sole_rotations[:, :, 2, 0][run.contact]
    assert pitch.min() < -0.15 and pitch.max() > 0.4


@pytest.mark.parametrize("impulse", [(40, 0), (-35, 0), (0, 25)])
def test_timed_landings_catch_a_push_that_fells_fixed_feet(humanoid, impulse):
    pushes = [sim.Push(impulse, start=0.3)]
    walker = FootstepWalker(humanoid, 0.004, landing="timed")
    recording = simulated(humanoid, walker, pushes=pushes).run(3.8)
    phases = [phase for phase, _ in itertools.groupby(recording.phase)]
    assert phases[:4] == ["standing", "impact", "stepping", "recovery"]
    assert phases[-1] == "standing"
    assert np.linalg.norm(recording.com_velocity[-1]) < 0.05
    if impulse[0]:
        assert simulated(humanoid, FootstepWalker(humanoid, 0.004), pushes=pushes).run(2).fell


def test_bad_input(humanoid):
    walker = FootstepWalker(humanoid)
    with pytest.raises(sf.InputError, match=r"foothold 1 is 2\.00 m"):
        walker.walk([Foothold("left", (0, 0, 0)), Foothold("right", (2, 0, 0))])
    with pytest.raises(sf.InputError, match="Did you mean 'left'"):
        Foothold("lef", (0, 0, 0))
    with pytest.raises(sf.InputError, match="landing"):
        FootstepWalker(humanoid, landing="soft")
    with pytest.raises(sf.InputError, match="rolling_soles needs"):
        FootstepWalker(humanoid, landing="timed", rolling_soles=True)
    command = walker.step(sf.State(0, np.nan * humanoid.stance, np.zeros(humanoid.model.nv)))
    assert command.status == sf.Status.INVALID_INPUT
    assert np.isfinite(command.torque).all()
