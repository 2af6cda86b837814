import numpy as np
import pytest
from numpy.testing import assert_allclose

import surefoot as sf
from surefoot import sim
from surefoot.mechanics import rigid_body
from surefoot.mechanics.postures import CenterOfMassTarget, FrameTarget, find_posture


def hand_position(simulation, robot, side):
    return simulation.data.site(robot.hands[side].site).xpos.copy()


@pytest.mark.parametrize("impulse", [(13, 0), (-12, 0), (0, 19)])
def test_g1_takes_pushes_beyond_its_ankles(g1, impulse, pushed, assert_recovered):
    run = pushed(sf.Balancer(g1), impulse, 3.0)
    assert_recovered(run, slip=0.02)
    assert "recovering" in run.phase


def test_hips_and_arms_take_a_push_that_the_ankles_lose(
    humanoid, pushed, ankle_limit, assert_recovered
):
    impulse = (1.1 * ankle_limit(humanoid), 0)
    assert pushed(sf.Balancer(humanoid, dt=0.004, stabiliser="non-iterative"), impulse, 3.0).fell
    assert_recovered(pushed(sf.Balancer(humanoid, dt=0.004), impulse, 3.5), slip=0.02)


def test_it_starts_anywhere_and_needs_no_foot_sensors(robot, pushed, ankle_limit, assert_recovered):
    options = {"pose": (100, -100, 2.5), "sensors": sim.Sensors(foot_wrenches=False)}
    run = pushed(sf.Balancer(robot, dt=0.004), (0.4 * ankle_limit(robot), 0), 1.2, **options)
    assert_recovered(run)
    assert abs(run.heading[-1] - run.heading[0]) < 0.01


@pytest.mark.parametrize("stabiliser", ["cmp", "non-iterative", "passive"])
def test_a_hand_reaches_and_is_released(driven, stabiliser):
    balancer = sf.Balancer(driven, dt=0.004, stabiliser=stabiliser)
    simulation = sim.Simulation(driven, balancer)
    home = hand_position(simulation, driven, 0)
    target = home + np.array([0.12, 0.05, 0.2])
    balancer.reach(left=target)
    simulation.run(1.1)
    near = 0.002 if stabiliser == "cmp" else 0.02
    assert_allclose(hand_position(simulation, driven, 0), target, atol=near)
    assert not balancer.status.held_back
    balancer.release("left")
    assert not simulation.run(0.9).failed
    assert_allclose(hand_position(simulation, driven, 0), home, atol=0.03)


@pytest.mark.parametrize("target", [(3.0, 0.0, 1.0), (0.3, 0.0, -1.0), (0.0, 2.0, 3.0)])
def test_a_target_out_of_reach_is_held_back(driven, target):
    balancer = sf.Balancer(driven, dt=0.004)
    balancer.reach(left=target, right=target)
    run = sim.Simulation(driven, balancer).run(3.0)
    assert not run.failed and balancer.status.held_back
    assert np.abs(run.sole_positions - run.sole_positions[0]).max() < 0.01
    assert np.abs(run.com[-1, :2]).max() < 0.02


@pytest.mark.parametrize("name", ["h1", "talos"])
def test_a_far_target_pulls_no_limb_straight(load_robot, name):
    """H1's knees would pass straight and stay there, and TALOS's wrists would chatter."""
    robot = load_robot(name)
    balancer = sf.Balancer(robot, dt=0.004)
    simulation = sim.Simulation(robot, balancer)
    home = hand_position(simulation, robot, 0)
    balancer.reach(left=(3, 0, 1), right=(3, 0, 1))
    run = simulation.run(3.0)
    assert hand_position(simulation, robot, 0)[0] > home[0] + 0.65
    assert np.abs(run.qvel[-50:]).max() < 1
    knee = robot.model.joint(robot.feet[0].joints[3]).qposadr[0]
    assert run.qpos[:, knee].min() > 0.25
    balancer.release()
    assert not simulation.run(1.2).failed
    assert_allclose(hand_position(simulation, robot, 0), home, atol=0.04)


def test_a_fall_is_latched_until_reset(humanoid, at_rest):
    balancer, lying = sf.Balancer(humanoid), at_rest(humanoid)
    lying.qpos[3:7] = 1, 0, 1, 0
    lying.qpos[3:7] /= np.sqrt(2)
    before = balancer.status
    assert balancer.step(lying).status is sf.Status.FALLEN
    assert balancer.step(at_rest(humanoid)).status is sf.Status.FALLEN
    assert balancer.status.fallen and balancer.status.phase == "fallen" and not before.fallen
    balancer.reset()
    assert balancer.step(at_rest(humanoid)).status
    balancer.stop()
    assert balancer.step(at_rest(humanoid)).status is sf.Status.STOPPED


@pytest.mark.parametrize("stabiliser", ["cmp", "zmp-velocity", "non-iterative", "multi-contact"])
def test_odd_states_give_bounded_torques_and_leave_no_trace(humanoid, at_rest, stabiliser):
    balancer = sf.Balancer(humanoid, stabiliser=stabiliser, accommodate_impacts=True)
    first = balancer.step(at_rest(humanoid)).torque
    broken, wild, late, blind = (at_rest(humanoid) for _ in range(4))
    broken.qvel[8], wild.qvel[:], late.time = np.nan, 1e200, 1e3
    blind.foot_wrenches = np.full((2, 6), np.nan)
    assert balancer.step(broken).status is sf.Status.INVALID_INPUT
    for state in (wild, at_rest(humanoid), late, late, blind, at_rest(humanoid)):
        command = balancer.step(state)
        assert (np.abs(command.torque) <= humanoid.torque_limits).all()
    assert command.status
    assert_allclose(command.torque, first, atol=2)


def test_reset_repeats_a_run(humanoid, pushed):
    balancer = sf.Balancer(humanoid, dt=0.004, stabiliser="torso-compliance", synergies=["hip"])
    first = pushed(balancer, (8, 3), 0.3)
    balancer.reach(left=(1, 1, 1))
    balancer.reset()
    assert_allclose(pushed(balancer, (8, 3), 0.3).qpos, first.qpos, atol=1e-9)


@pytest.mark.parametrize("stabiliser", ["cmp", "passive"])
def test_a_torque_rate_limit_holds(humanoid, pushed, stabiliser):
    run = pushed(sf.Balancer(humanoid, stabiliser=stabiliser, max_torque_rate=200), (10, 0), 0.2)
    assert np.abs(np.diff(run.commanded_torque, axis=0)).max() == pytest.approx(0.4)


def test_mistakes_are_named(humanoid, at_rest):
    for options, message in (
        ({"stabiliser": "dcn"}, "Did you mean 'dcm'"),
        ({"stabiliser": {"name": "dcm", "gian": 2}}, "Did you mean 'gain'"),
        ({"stabiliser": {"gain": 2}}, 'needs a "name"'),
        ({"stabiliser": sf.balance.STABILISERS["dcm"]}, r"write Dcm\(\)"),
        ({"distributor": "zpm"}, "unknown distributor"),
        ({"synergies": ["knee"]}, "unknown synergy"),
        ({"settings": {"frictoin": 1}}, "Did you mean 'friction'"),
        ({"settings": {"sole_share": 2}}, "sole_share must be at most 1"),
        ({"contacts": ["left_hand"]}, "PointContact"),
        ({"stabiliser": "passive", "soft_start": 1}, "needs the whole-body solver"),
        ({"dt": 0}, "dt must be above 0"),
    ):
        with pytest.raises(sf.InputError, match=message):
            sf.Balancer(humanoid, **options)
    balancer = sf.Balancer(humanoid)
    with pytest.raises(sf.InputError, match="right must be finite"):
        balancer.reach(left=(0, 0, 1), right=(0, np.nan, 1))
    with pytest.raises(sf.InputError, match="unknown hand"):
        balancer.release("middle")
    with pytest.raises(sf.InputError, match="hip must be at most 1"):
        balancer.set_synergies(hip=2)
    assert_allclose(balancer.step(at_rest(humanoid)).acceleration, 0, atol=0.01)


def test_it_stays_on_one_leg_if_it_starts_so(humanoid):
    left, right = (foot.site for foot in humanoid.feet)
    data = rigid_body.evaluate(humanoid.model, humanoid.stance)
    raised = data.site(right).xpos + np.array([0, 0, 0.06])
    targets = [FrameTarget(right, raised, rotation=np.eye(3))]
    targets += [CenterOfMassTarget(data.site(left).xpos[:2])]
    start = find_posture(humanoid.model, humanoid.stance, targets, hold=[left]).qpos
    balancer = sf.Balancer(humanoid, dt=0.004)
    run = sim.Simulation(humanoid, balancer, qpos=start).run(1.0)
    assert not run.failed and balancer.status.phase == "one-leg"
    assert not run.loads[:, 1].any()


def test_other_builds_stand_or_are_told_why_not(load_robot, pushed, assert_recovered):
    quadruped = sf.Balancer(load_robot("solo12"), dt=0.004)
    assert_recovered(pushed(quadruped, (0.2, 0.2), 0.8))
    with pytest.raises(sf.InputError, match="for bipeds"):
        quadruped.stand_on("left")
    with pytest.raises(sf.InputError, match="no left hand"):
        quadruped.reach(left=(0, 0, 0))
    with pytest.raises(sf.InputError, match="floating base and feet"):
        sf.Balancer(load_robot("ur5"))


def test_legs_that_cannot_part_are_not_pressed_together_for_a_gain_of_rounding(load_robot):
    """H1's five-joint legs make its contacts redundant, so a squeeze moves nothing."""
    robot = load_robot("h1")
    state = sf.State(0.0, robot.stance, np.zeros(robot.model.nv))
    wrenches = sf.Balancer(robot, dt=0.004).step(state).wrenches
    assert np.abs(wrenches[:, :2]).max() < 0.01 * 9.81 * robot.mass
