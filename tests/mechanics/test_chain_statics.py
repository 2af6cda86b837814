import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from surefoot.mechanics import chain_statics as statics
from surefoot.mechanics import chains, rigid_body
from surefoot.mechanics.spatial import wrench_map


def test_the_reacted_part_of_a_wrench_does_no_work(rng):
    F, axes = rng.normal(size=6), Rotation.random(rng=rng).as_matrix()
    reacted, mobile = statics.split_contact_wrench("frictionless-point", F, rotation=axes)
    assert_allclose(reacted, np.r_[axes[:, 2] * (F[:3] @ axes[:, 2]), 0, 0, 0], atol=1e-12)
    assert_allclose(reacted + mobile, F)
    assert reacted @ mobile == pytest.approx(0, abs=1e-12)


def test_the_internal_part_has_no_net_wrench(rng):
    points, F, W = rng.normal(size=(3, 3)), rng.normal(size=(3, 6)), np.diag(rng.uniform(1, 9, 18))
    net, internal = statics.split_root_wrenches(points, F, weight=W)
    assert_allclose(net + internal, F)
    assert_allclose(wrench_map(points, (1, 2, 3)) @ internal.ravel(), 0, atol=1e-12)
    assert net.ravel() @ W @ internal.ravel() == pytest.approx(0, abs=1e-10) and internal.any()


def test_limits_cut_the_null_torque_first_and_leave_the_hands_force(planar_arm):
    model = planar_arm([0.4, 0.3, 0.3, 0.2])
    data = rigid_body.evaluate(model, [0.3, 0.6, -0.9, 0.7])
    J, M = rigid_body.jacobian(model, data, "tip")[:2], rigid_body.mass_matrix(model, data)

    def pressed(torque):  # against a fixed pin
        return np.linalg.solve(J @ np.linalg.solve(M, J.T), J @ np.linalg.solve(M, torque))

    torque = np.array([30.0, -8.0, 2.0, 0.5])
    balancing, null = statics.split_torque(J, M, torque)
    assert_allclose(balancing + null, torque)
    assert balancing @ np.linalg.solve(M, null) == pytest.approx(0, abs=1e-9)
    limit = (np.abs(balancing).max() + np.abs(torque).max()) / 2
    kept, shares = statics.ranked_torque([balancing, null], limit)
    assert shares[0] == 1 > shares[1] > 0 and np.abs(kept).max() == pytest.approx(limit)
    assert_allclose(pressed(kept), pressed(torque))
    assert not np.allclose(pressed(torque.clip(-limit, limit)), pressed(torque), rtol=1e-3)
    weak, shares = statics.ranked_torque([balancing], np.abs(balancing).max() / 2)
    assert_allclose(pressed(weak), pressed(torque) / 2)


def stance(robot, qpos, contacts):
    data = rigid_body.evaluate(robot.model, qpos)
    rows = [
        chains.contact_constraints(robot.model, data, {end.site: kind})[0] for end, kind in contacts
    ]
    found = statics.characterise(rows)
    joints = len({joint for end, _ in contacts for joint in end.joints}) + 2 * (len(rows) > 2)
    # Motion and force are dual: each direction held is either a motion lost or a force left open.
    assert found.mobility - found.indeterminate_forces == 6 + joints - sum(map(len, rows))
    assert found.self_motions - found.structural_forces == joints - sum(map(len, rows))
    return found


def test_stances_are_named_by_their_ranks(humanoid):
    feet = [(foot, "flat-foot") for foot in humanoid.feet]
    both = stance(humanoid, humanoid.stance, feet)
    assert (both.motion, both.force) == ("determinate", "redundant")
    assert both.mobility == both.internal_forces == 6
    assert stance(humanoid, humanoid.stance, feet[:1]).force == "determinate"
    leaning = stance(humanoid, humanoid.stance, [*feet, (humanoid.hands[0], "hard-finger")])
    assert leaning.limbs == ("determinate", "determinate", "redundant")
    assert (leaning.motion, leaning.internal_forces) == ("redundant", 9)
    tiptoe = stance(
        humanoid, humanoid.stance, [(foot, "soft-finger") for foot in humanoid.feet[:1]]
    )
    assert tiptoe.force == "defective"


def test_a_straight_knee_makes_its_leg_defective(humanoid):
    qpos = humanoid.stance.copy()
    qpos[humanoid.model.joint("left_knee").qposadr] = 0
    found = stance(humanoid, qpos, [(foot, "flat-foot") for foot in humanoid.feet])
    assert (found.motion, found.limbs) == ("defective", ("defective", "determinate"))
    assert found.structural_forces == found.self_motions == 1
