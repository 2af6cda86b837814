import functools

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose

from surefoot import sim
from surefoot.demos.stability import add_wall
from surefoot.mechanics import chains, distribution, objects, postures, rigid_body
from surefoot.mechanics.internal_control import closed_chain_torque, tensioned_forces


class Leaning:
    """Steers the pelvis, and how hard the left hand presses along x."""

    def __init__(self, robot, start):
        self.robot, self.start, self.press = robot, start, 10.0
        self.data = rigid_body.evaluate(robot.model, start)
        self.place, self.axes = rigid_body.pose(robot.model, self.data, robot.model.body(1).name)

    def step(self, state):
        model = self.robot.model
        both, root = (
            (model, rigid_body.evaluate(model, state.qpos, state.qvel, out=self.data)),
            model.body(1).name,
        )
        feet, gamma = chains.contact_constraints(
            *both, {f.site: "flat-foot" for f in self.robot.feet}
        )
        hand = self.robot.hands[0].site
        J = np.vstack([feet, rigid_body.jacobian(*both, hand)[:3]])
        gamma = np.r_[gamma, -rigid_body.drift(*both, hand)[:3]] - 30 * J @ state.qvel
        place, axes = rigid_body.pose(*both, root)
        error, Jb = (
            np.r_[self.place - place, rigid_body.rotation_error(self.axes, axes)],
            rigid_body.jacobian(*both, root),
        )
        tasks = [
            (Jb, 100 * error - 20 * Jb @ state.qvel - rigid_body.drift(*both, root)),
            (np.eye(model.nv)[6:], 100 * (self.start - state.qpos)[7:] - 20 * state.qvel[6:]),
        ]
        M, h = rigid_body.mass_matrix(*both), rigid_body.bias_forces(*both)
        weight = np.diag([1, 1, 1, 100, 100, 100] * 2 + [1e5] * 3)
        wanted = -self.press * np.eye(15)[12]
        return closed_chain_torque(M, h, J, gamma, tasks, internal=wanted, weight=weight)[0]


def test_a_robot_on_a_wall_changes_its_press_and_its_place_each_without_the_other(humanoid):
    site, still = humanoid.hands[0].site, [humanoid.torso, *(foot.site for foot in humanoid.feet)]
    hand, radius = np.array([0.38, 0.22, 1.12]), 0.09
    target = postures.FrameTarget(site, hand)
    start = postures.find_posture(humanoid.model, humanoid.stance, [target], hold=still).qpos
    control = Leaning(humanoid, start)
    wall = functools.partial(add_wall, site=site, hand=hand, radius=radius)
    sensors = sim.Sensors(hand_wrenches=True)
    simulation = sim.Simulation(
        humanoid, control, dt=0.004, qpos=start, scenery=wall, sensors=sensors
    )

    def settled():
        run = simulation.run(0.7)
        return run.qpos[-1], np.linalg.norm(run.extras["hand_wrenches"][-1, 0, :3])

    before, light = settled()
    control.press = 40.0
    after, hard = settled()
    assert (light, hard) == pytest.approx((10, 40), abs=1)
    assert_allclose(after[:7], before[:7], atol=0.001)
    assert_allclose(after[7:], before[7:], atol=0.01)
    control.place += (0.02, 0, -0.02)
    moved, same = settled()
    assert_allclose(moved[:3] - after[:3], (0.02, 0, -0.02), atol=0.002)
    assert same == pytest.approx(40, abs=2)


def three_arms():
    """Each of three joints, with its tip pinned to the rim of one disc."""
    spec = mujoco.MjSpec()
    spec.option.timestep = 0.002
    spec.default.geom.contype = spec.default.geom.conaffinity = 0
    disc = spec.worldbody.add_body(name="disc")
    disc.add_freejoint()
    disc.add_geom(type=mujoco.mjtGeom.mjGEOM_CYLINDER, size=[0.15, 0.02, 0], mass=2)
    for arm, angle in enumerate((0, 2, 4.2)):
        out, across = (
            np.array([np.cos(angle), np.sin(angle), 0]),
            [-np.sin(angle), np.cos(angle), 0],
        )
        upper = spec.worldbody.add_body(pos=0.6 * out)
        upper.add_joint(axis=[0, 0, 1])
        upper.add_joint(axis=across)
        lower = upper.add_body(pos=(0, 0, 0.25) - 0.2 * out)
        lower.add_joint(axis=across)
        tip = lower.add_site(name=f"tip{arm}", pos=(0, 0, -0.25) - 0.25 * out)
        for link, end in ((upper, lower.pos), (lower, tip.pos)):
            link.add_geom(
                type=mujoco.mjtGeom.mjGEOM_CAPSULE, size=[0.03, 0, 0], fromto=[0, 0, 0, *end]
            )
        disc.add_site(name=f"grip{arm}", pos=0.15 * out)
        pin = spec.add_equality(type=mujoco.mjtEq.mjEQ_CONNECT, objtype=mujoco.mjtObj.mjOBJ_SITE)
        pin.name1, pin.name2, pin.solref, pin.solimp[:2] = f"grip{arm}", tip.name, (0.005, 1), 0.999
    return spec.compile()


def test_three_arms_move_a_disc_along_a_path_with_its_tensions_at_their_targets():
    model, targets = three_arms(), np.array([-20.0, 5.0, -10.0])
    data, tips = mujoco.MjData(model), ["tip0", "tip1", "tip2"]
    for time in np.arange(500) * model.opt.timestep:
        mujoco.mj_step1(model, data)
        sizes, w = np.array([0.05, -0.03, 0.04]), 2 * np.pi
        path, rate, push = np.outer(
            [1 - np.cos(w * time), w * np.sin(w * time), w * w * np.cos(w * time)], sizes
        )
        centre, axes = rigid_body.pose(model, data, "disc")
        twist = rigid_body.jacobian(model, data, "disc") @ data.qvel
        error = np.r_[path - centre, rigid_body.rotation_error(np.eye(3), axes)]
        wanted = np.r_[push, 0, 0, 0] + 400 * error + 40 * (np.r_[rate, 0, 0, 0] - twist)
        points = np.array([data.site(tip).xpos for tip in tips])
        net = objects.object_wrench(2, axes * model.body("disc").inertia @ axes.T, twist, wanted)
        forces = tensioned_forces(points, centre, net, targets)
        J = np.vstack([rigid_body.jacobian(model, data, tip)[:3, 6:] for tip in tips])
        drift = np.array([rigid_body.drift(model, data, tip)[:3] for tip in tips])
        hands = objects.hand_motion(points, centre, twist, wanted)[1][:, :3] - drift
        torque = rigid_body.mass_matrix(model, data)[6:, 6:] @ np.linalg.solve(J, hands.ravel())
        data.qfrc_applied[6:] = torque + data.qfrc_bias[6:] + J.T @ forces.ravel()
        mujoco.mj_step2(model, data)
        pins = np.pad(data.efc_force.reshape(3, 3), ((0, 0), (0, 3)))
        assert_allclose(distribution.internal_variables(points, pins)[0], targets, atol=0.5)
        assert np.abs(error).max() < 0.002
