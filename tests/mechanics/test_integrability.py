import numpy as np
import pytest
from numpy.testing import assert_allclose

import surefoot as sf
from surefoot.mechanics import moved, rigid_body
from surefoot.mechanics.integrability import escaping_brackets, is_holonomic
from surefoot.mechanics.momentum import centroidal


@pytest.fixture
def bent(humanoid, rng):
    return moved(
        humanoid.model, np.array(humanoid.stance), 0.3 * rng.normal(size=humanoid.model.nv)
    )


def test_a_planted_foot_and_a_still_com_are_holonomic(humanoid, bent):
    model = humanoid.model

    def rows(qpos):
        data = rigid_body.evaluate(model, qpos)
        foot = rigid_body.jacobian(model, data, humanoid.feet[0].site)
        return np.vstack([foot, rigid_body.center_of_mass_jacobian(model, data)])

    assert is_holonomic(rows, bent, model=model)


def test_a_rolling_disc_is_not_unless_it_cannot_steer():
    def rolling(q):  # x, y, heading and spin
        return [[1, 0, 0, -0.3 * np.cos(q[2])], [0, 1, 0, -0.3 * np.sin(q[2])]]

    assert not is_holonomic(rolling, (0, 0, 0.4, 1))
    assert is_holonomic(lambda q: [*rolling(q), [0, 0, 1, 0]], (0, 0, 0.4, 1))
    with pytest.raises(sf.InputError, match="change their rank"):
        is_holonomic(lambda q: [q], (0, 0))


def test_zero_momentum_is_not_and_a_closed_joint_path_turns_the_robot(humanoid, bent):
    model, side = humanoid.model, 0.02

    def rows(qpos):
        return centroidal(model, rigid_body.evaluate(model, qpos)).matrix

    Z, escaping = escaping_brackets(rows, bent, model=model)
    assert not is_holonomic(rows, bent, model=model)

    def velocity(qpos, joints):
        A = rows(qpos)
        return np.r_[-np.linalg.solve(A[:, :6], A[:, 6:] @ joints), joints]

    roll, pitch = (
        np.eye(model.nv)[model.joint(name).dofadr[0], 6:] for name in humanoid.feet[0].joints[1:3]
    )
    qpos = bent
    for joints in side * np.array([roll, pitch, -roll, -pitch]):
        halfway = moved(model, qpos, velocity(qpos, joints) / 2)
        qpos = moved(model, qpos, velocity(halfway, joints))
    assert_allclose(qpos[7:], bent[7:], atol=1e-12)
    before, after = (rigid_body.evaluate(model, q).xmat[1].reshape(3, 3) for q in (bent, qpos))
    turn = rigid_body.rotation_error(after, before) @ before
    a, b = (velocity(bent, joints) @ Z for joints in (roll, pitch))
    bracket = side**2 * np.einsum("i,j,ijk->k", a, b, escaping)
    # Add what the null space must, for the joints to end where they began.
    bracket -= velocity(bent, bracket[6:])
    assert np.linalg.norm(turn) > 0.01 * side**2
    assert_allclose(turn, bracket[3:6], atol=0.05 * np.linalg.norm(turn))
