"""The walker's interface, judged by what the simulated robot does."""

import cmath
import dataclasses
import itertools
import math

import numpy as np
import pytest

import surefoot as sf
from surefoot.sim import Push, Simulation
from surefoot.walking import Gait, Primitive, UprightTrunk


def at_rest(robot, time=0.0, **changes):
    return dataclasses.replace(sf.State(time, robot.stance, np.zeros(robot.model.nv)), **changes)


def mean_velocity(run, after):
    return complex(*run.com_velocity[run.time > after, :2].mean(axis=0))


def test_it_stands_still_until_told_to_move(humanoid):
    walker = sf.Walker(humanoid)
    run = Simulation(humanoid, walker).run(2)
    assert (len(run.steps), walker.status.phase, walker.status.stance) == (0, "standing", None)
    assert np.abs(run.com - run.com[0]).max() < 0.01
    assert set(run.status) == {"ok"}


@pytest.mark.parametrize("velocity", [0.6, -0.4, 0.2j, 0.3 - 0.15j])
def test_it_keeps_a_velocity_wherever_it_starts_and_stops_with_its_feet_together(
    humanoid, velocity
):
    walker, yaw = sf.Walker(humanoid), 3.0
    simulation = Simulation(humanoid, walker, pose=(-40, 70, yaw))
    walker.set_velocity(forward=velocity.real, left=velocity.imag)
    simulation.run(2)
    simulation.run(1, until=lambda _: walker.status.phase == "foot_contact")
    start, stance, landings = simulation.time, walker.status.stance, set()
    run = simulation.run(  # one whole stride, over which the sway cancels
        3,
        until=lambda _: (
            landings.add(walker.status.stance)
            or (len(landings) == 2 and walker.status.stance == stance)
        ),
    )
    assert mean_velocity(run, start) / cmath.rect(1, yaw) == pytest.approx(velocity, abs=0.025)

    walker.set_velocity()
    run = simulation.run(3)
    apart = complex(*np.subtract(*run.sole_positions[-1, :, :2])) / cmath.rect(1, yaw)
    assert walker.status.phase == "standing"
    assert apart == pytest.approx(1j * math.dist(*run.sole_positions[0]), abs=0.03)
    assert np.linalg.norm(run.com_velocity[-1]) < 0.01


def test_it_turns_on_the_spot_through_the_seam_of_the_angle(humanoid):
    walker = sf.Walker(humanoid)
    simulation = Simulation(humanoid, walker, pose=(0, 0, -2.8))
    walker.set_velocity(turn=-0.4)
    simulation.run(2.5)
    walker.set_velocity()
    run = simulation.run(2)
    assert run.heading[-1] - run.heading[0] == pytest.approx(-1.0, abs=0.05)
    assert np.linalg.norm(run.com[-1, :2]) < 0.1


def test_a_command_that_is_too_fast_is_held_back(g1):
    walker = sf.Walker(g1)
    walker.set_velocity(forward=50)
    run = Simulation(g1, walker).run(6)
    assert not run.failed
    assert walker.status.held_back
    assert 1.35 < mean_velocity(run, 4.5).real < 1.7
    assert (np.abs(run.qvel[:, 6:]) < 1.1 * g1.velocity_limits).all()


@pytest.fixture(scope="module")
def stroll(humanoid):
    walker = sf.Walker(humanoid)
    walker.set_velocity(forward=0.7)
    kinematics = walker.observe(at_rest(humanoid))
    watch = {
        "hands": lambda: [kinematics.position(hand)[0] for hand in humanoid.hands],
        "trunk": lambda: kinematics.rotation(humanoid.torso)[2, 2],
    }
    return Simulation(humanoid, walker, watch=watch).run(4)


def test_the_phases_follow_each_other_in_order(stroll):
    phases = [phase for phase, _ in itertools.groupby(stroll.phase)]
    cycle = ["weight_transfer", "leg_bending", "leg_stretching", "foot_contact"]
    assert len(phases) > 24
    assert phases == (cycle * len(phases))[: len(phases)]


def test_the_gait_has_heel_strike_toe_off_swinging_arms_and_an_upright_trunk(stroll):
    toes_up = np.degrees(np.arcsin(stroll.sole_rotations[:, :, 2, 0]))
    for foot, lift, landing in stroll.steps[3:]:
        assert toes_up[lift, foot] < -3
        assert toes_up[landing, foot] > 3
    steady = stroll.time > 2
    hands = np.subtract(*stroll.extras["hands"][steady].T)
    feet = np.subtract(*stroll.sole_positions[steady, :, 0].T)
    assert np.corrcoef(hands, feet)[0, 1] < -0.8
    assert np.ptp(hands) > 0.15
    assert stroll.extras["trunk"].min() > math.cos(math.radians(5))


def test_the_feet_neither_slap_nor_scuff_nor_slide(stroll):
    weight = 9.81 * stroll.mass
    assert stroll.loads.max() < 1.4 * weight
    in_air = np.diff(stroll.steps[:, 1:]).ravel()
    assert in_air.min() > 0.9 * in_air.max()  # a scuff would cut a swing in two
    slides = np.linalg.norm(np.diff(stroll.sole_positions[:, :, :2], axis=0), axis=2)
    assert slides[stroll.loads[1:] > 0.5 * weight].sum() < 0.02 * stroll.com[-1, 0]


def test_a_hand_holds_its_target_while_it_walks_and_is_then_released(humanoid):
    walker = sf.Walker(humanoid)
    kinematics = walker.observe(at_rest(humanoid))
    home = kinematics.position(humanoid.hands[0])
    target = np.add(home, (0.25, 0.0, 0.25))
    simulation = Simulation(
        humanoid, walker, watch={"hand": lambda: kinematics.position(humanoid.hands[0])}
    )
    walker.reach(left=target)
    walker.set_velocity(forward=0.25)
    run = simulation.run(2.5)
    assert run.com[-1, 0] > 0.5  # the hand does not hold the body back
    assert np.linalg.norm(run.extras["hand"][run.time > 1.2] - target, axis=1).max() < 0.003
    assert not walker.status.held_back

    walker.reach(left=np.add(target, (5, 0, 0)))
    assert not simulation.run(1).failed
    assert walker.status.held_back
    walker.release("left")
    assert simulation.run(1.5).extras["hand"][-1, 2] == pytest.approx(home[2], abs=0.05)


class Bow(UprightTrunk):
    def steer(self, walk):
        super().steer(walk)
        walk.goals.trunk = (0.0, 0.3, walk.goals.trunk[2])


class HighLeftKnee(Primitive):
    name = "high_left_knee"

    def starts(self, walk):
        return walk.started("leg_bending") and walk.stance == 1

    def steer(self, walk):
        walk.goals.lift *= 1.8 if walk.progress < 1 else 1

    def ends(self, walk):
        return walk.ended("leg_stretching")


def test_a_primitive_may_give_the_joints_goals_as_a_list(humanoid):
    class Listed(Bow):
        def steer(self, walk):
            walk.goals.joints = walk.goals.joints.tolist()

    class Silent(Bow):
        def steer(self, walk):
            pass

    def walked(primitive):
        walker = sf.Walker(humanoid, primitives=[primitive])
        walker.set_gait(speed=1)
        return Simulation(humanoid, walker).run(0.6).qpos

    assert (walked(Listed()) == walked(Silent())).all()


def test_a_primitive_can_be_replaced_and_another_added(humanoid):
    walker = sf.Walker(humanoid, primitives=[Bow(), HighLeftKnee()])
    walker.set_gait(speed=1)
    simulation = Simulation(humanoid, walker)
    run = simulation.run(2)
    left, right = run.sole_positions[:, :, 2].max(axis=0)
    assert left > 1.5 * right
    assert -walker.observe(simulation.state).rotation(humanoid.torso)[2, 0] > math.sin(0.2)


def test_a_reset_walker_repeats_a_fresh_one_bit_for_bit(humanoid):
    walker, runs = sf.Walker(humanoid), []
    for _ in range(2):
        walker.set_velocity(forward=0.4, turn=0.2)
        runs.append(Simulation(humanoid, walker).run(0.8).qpos)
        walker.reach(right=(1, 0, 1))
        walker.stop()
        walker.reset()
    np.testing.assert_array_equal(*runs)


def test_late_repeated_and_broken_states_do_not_fell_it(humanoid):
    walker, statuses, ticks = sf.Walker(humanoid), set(), itertools.count()
    walker.set_velocity(forward=0.4)

    class Unreliable:
        def step(self, state):
            tick = next(ticks)
            time = 0.004 * (tick // 2) + 100 * (tick > 400) - 500 * (tick > 700)
            qvel = state.qvel * (math.nan if tick % 200 == 199 else 1)
            wrenches = state.foot_wrenches.tolist() if tick % 2 else np.full((2, 6), math.nan)
            command = walker.step(sf.State(time, state.qpos, qvel, wrenches))
            statuses.add(command.status)
            return command

    run = Simulation(humanoid, Unreliable()).run(3)
    assert not run.failed
    assert run.com[-1, 0] > 0.9
    assert statuses == {sf.Status.OK, sf.Status.INVALID_INPUT}


def test_a_fall_is_reported_and_the_joints_are_then_only_damped(humanoid):
    walker = sf.Walker(humanoid)
    simulation = Simulation(humanoid, walker, pushes=[Push((0, 400))], fall=None)
    run = simulation.run(1.5)
    assert (walker.status.fallen, run.status[-1]) == (True, "fallen")
    assert (np.abs(run.commanded_torque) <= humanoid.torque_limits).all()
    assert (run.commanded_torque[-1] * simulation.state.qvel[6:] <= 0).all()


def test_the_later_setter_wins_and_a_parameter_left_out_stays(humanoid):
    walker = sf.Walker(humanoid)
    walker.set_gait(speed=2, height=1.5, length=1.2)
    walker.set_gait(direction=0.3)
    assert walker.gait == Gait(speed=2, height=1.5, length=1.2, direction=0.3)
    walker.set_velocity()
    assert walker.gait == Gait(speed=0, height=1.5, length=1, direction=0.3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda walker: walker.set_velocity(forward=math.nan), "forward"),
        (lambda walker: walker.set_gait(speed=-1), "speed"),
        (lambda walker: walker.set_gait(height=0), "height"),
        (lambda walker: walker.reach(left=(0, 1)), "left"),
        (lambda walker: walker.release("middle"), "'middle'"),
        (lambda walker: walker.set_height_map(np.zeros((3, 3))), "a function of x and y"),
        (lambda walker: walker.step(at_rest(walker.robot, qpos=np.zeros(3))), "qpos has shape"),
        (
            lambda walker: walker.step(at_rest(walker.robot, foot_wrenches=np.zeros(12))),
            r"needs \(2, 6\)",
        ),
        (lambda walker: sf.Walker(walker.robot, dt=0), "dt"),
        (lambda walker: sf.Walker(walker.robot, back_end="casade"), "cascade"),
        (lambda walker: sf.Walker(walker.robot, primitives=[Bow]), "not a Primitive"),
        (lambda walker: sf.Walker("robot.urdf"), "Robot.load"),
    ],
)
def test_bad_input_names_its_cause(humanoid, call, message):
    with pytest.raises(sf.InputError, match=message):
        call(sf.Walker(humanoid))
