import numpy as np
import pytest
from numpy.testing import assert_allclose

import surefoot as sf
from surefoot import balance, sim
from surefoot.balance.synergies import synergy
from surefoot.mechanics import rigid_body, zmp
from surefoot.mechanics.momentum import centroidal


@pytest.fixture
def stance(robot):
    return rigid_body.evaluate(robot.model, robot.stance)


def momentum_of(robot, data, name):
    return centroidal(robot.model, data).matrix @ synergy(robot, data, name)


def test_any_sum_of_synergies_keeps_the_planted_feet(robot, stance):
    left, right = (rigid_body.jacobian(robot.model, stance, foot.site) for foot in robot.feet)
    both = sum(synergy(robot, stance, name) for name in balance.SYNERGIES if name != "lift-leg")
    assert_allclose(np.vstack([left, right]) @ both, 0, atol=1e-9)
    assert_allclose(left @ (both + synergy(robot, stance, "lift-leg")), 0, atol=1e-9)


def test_the_ankle_synergy_is_rigid_and_the_lateral_one_a_parallelogram(robot, stance):
    def moving(name):
        speeds = synergy(robot, stance, name)
        fast = [j for j in robot.joint_names if abs(speeds[robot.model.joint(j).dofadr[0]]) > 0.1]
        return len(fast), rigid_body.jacobian(robot.model, stance, robot.torso)[3:] @ speeds

    assert moving("ankle")[0] == 2 and moving("ankle")[1][1] > 1
    assert_allclose(moving("lateral-ankle")[1], 0, atol=1e-9)
    assert_allclose(momentum_of(robot, stance, "ankle")[:2], (robot.mass, 0), atol=1e-6)
    assert_allclose(momentum_of(robot, stance, "load")[:2], (0, robot.mass), atol=1e-6)


def test_the_hip_synergy_moves_the_zmp_and_not_the_com(robot, stance):
    rate, center = momentum_of(robot, stance, "hip"), stance.subtree_com[1]
    assert_allclose(rate[:2], 0, atol=1e-9)
    assert rate[4] > 0.01 * robot.mass
    shift = zmp.zmp_from_momentum(center, rate, robot.mass)[0] - center[0]
    assert shift == pytest.approx(-rate[4] / (robot.mass * 9.81 + rate[2]))


def test_lifting_a_leg_leaves_the_com_and_twisting_needs_no_yaw_moment(robot, stance):
    assert_allclose(momentum_of(robot, stance, "lift-leg")[:2], 0, atol=1e-9)
    lifted = rigid_body.jacobian(robot.model, stance, robot.feet[1].site)
    assert (lifted @ synergy(robot, stance, "lift-leg"))[2] == pytest.approx(1)
    assert_allclose(momentum_of(robot, stance, "twist")[[0, 1, 2, 5]], 0, atol=1e-9)
    torso = rigid_body.jacobian(robot.model, stance, robot.torso)
    assert_allclose(torso[3:] @ synergy(robot, stance, "twist"), (0, 0, 1), atol=1e-9)


def played(robot, seconds=1.8, distributor=None, **amounts):
    balancer = sf.Balancer(robot, dt=0.004, distributor=distributor)
    balancer.set_synergies(**amounts)
    simulation = sim.Simulation(robot, balancer)
    run = simulation.run(seconds)
    assert not run.failed
    upright = rigid_body.pose(
        robot.model, rigid_body.evaluate(robot.model, robot.stance), robot.torso
    )
    return run, rigid_body.rotation_error(
        simulation.data.body(robot.torso).xmat.reshape(3, 3), upright[1]
    )


def test_leaning_and_loading_move_the_pressure_with_the_com(robot):
    run, _ = played(robot, distributor="proportional", ankle=0.8, load=0.6)
    half_apart = run.sole_positions[0, 0, 1]
    assert run.com[-1, 0] > 0.03 and run.com[-1, 1] == pytest.approx(0.6 * half_apart, rel=0.06)
    assert_allclose(run.zmp[-1, :2], run.com[-1, :2], atol=0.002)
    lever_rule = 0.5 + run.com[-1, 1] / (2 * half_apart)
    assert run.loads[-1, 0] / run.loads[-1].sum() == pytest.approx(lever_rule, abs=0.01)


def test_bowing_and_twisting_leave_the_com_and_the_yaw_momentum(driven):
    run, turned = played(driven, hip=0.8)
    assert turned[1] == pytest.approx(0.4, abs=0.04) and np.abs(run.com[:, :2]).max() < 0.003
    run, turned = played(driven, twist=0.6)
    assert turned[2] == pytest.approx(0.18, abs=0.02)
    inertia = centroidal(
        driven.model, rigid_body.evaluate(driven.model, driven.stance)
    ).locked_inertia
    assert abs(np.trapezoid(run.angular_momentum[:, 2], run.time)) < 0.1 * inertia[2, 2] * 0.18


def test_talos_twists_all_the_way_though_its_shoulders_start_near_their_stops(load_robot):
    assert played(load_robot("talos"), twist=1)[1][2] == pytest.approx(0.3, abs=0.02)


@pytest.mark.parametrize("sensors", [True, False])
def test_a_push_drives_superposed_synergies_and_they_come_back(humanoid, sensors, assert_recovered):
    balancer = sf.Balancer(humanoid, dt=0.004, synergies=["ankle", "hip", "load"])
    simulation = sim.Simulation(
        humanoid,
        balancer,
        pushes=[sim.Push((12, 12), start=0.0, duration=0.8)],
        sensors=sim.Sensors(foot_wrenches=sensors),
    )
    simulation.run(0.8)
    amounts, share = balancer.status.synergies, 15 / (humanoid.mass * 9.81)
    risen = 1 - (1 + 0.78 * 3.25) * np.exp(-0.78 * 3.25)
    expected = risen * share / np.array([0.15, 0.08, 0.4])
    assert_allclose([amounts[name] for name in ("ankle", "hip", "load")], expected, rtol=0.15)
    assert_recovered(simulation.run(1.6))


def test_it_stands_on_one_leg_takes_a_push_and_comes_back(driven, ankle_limit):
    balancer = sf.Balancer(driven, dt=0.004)
    simulation = sim.Simulation(driven, balancer, pose=(1, 2, 0.5))
    balancer.stand_on("right")
    run = simulation.run(3.0)
    assert balancer.status.phase == "one-leg" and run.loads[-1, 0] == 0
    assert run.sole_positions[-1, 0, 2] > 0.08 * run.com[0, 2]
    assert_allclose(run.com[-1, :2], run.sole_positions[-1, 1, :2], atol=0.006)
    simulation.push(sim.Push(0.4 * ankle_limit(driven) * np.array([np.cos(0.5), np.sin(0.5)])))
    simulation.run(0.8)
    balancer.stand_on("both")
    run = simulation.run(3.0)
    assert not run.failed and balancer.status.phase == "standing"
    assert "invalid_input" not in run.status  # not even on the ticks that lift and plant the foot
    assert_allclose(run.sole_positions[-1], run.sole_positions[0], atol=0.01)
    assert run.loads[-1].min() > 0.35 * run.loads[-1].sum()


@pytest.mark.parametrize("how", ["anticipated", "detected"])
def test_accommodating_an_impact_spares_the_ankles(
    robot, how, pushed, ankle_limit, assert_recovered
):
    impulse = (0.45 * ankle_limit(robot), 0)
    stiff = pushed(sf.Balancer(robot, dt=0.004), impulse, 0.6)
    balancer = sf.Balancer(robot, dt=0.004, accommodate_impacts=how == "detected")
    if how == "anticipated":
        balancer.expect_impact(within=0.15)
    soft = pushed(balancer, impulse, 2.6)
    assert_recovered(soft)
    assert stiff.zmp[5:, 0].max() > 0.8 * robot.feet[0].polygon[:, 0].max()
    assert soft.zmp[5:, 0].max() < 0.9 * stiff.zmp[5:, 0].max()
    assert np.abs(soft.angular_momentum[-1]).max() < 0.03 * np.abs(soft.angular_momentum).max()
    assert "yielding" in soft.phase and balancer.status.phase == "standing"
