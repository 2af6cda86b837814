import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import surefoot as sf
from surefoot.mechanics import joint_motions as motions
from surefoot.mechanics import rigid_body


def jointed(*joints):
    """A lopsided body that hangs from these joints, each a type and an axis."""
    spec = mujoco.MjSpec()
    spec.option.integrator, spec.option.timestep = mujoco.mjtIntegrator.mjINT_RK4, 2e-4
    body = spec.worldbody.add_body(name="body")
    body.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, size=[0.1, 0.2, 0.3], pos=[0.1, -0.05, -0.3])
    for kind, axis in joints:
        body.add_joint(type=getattr(mujoco.mjtJoint, f"mjJNT_{kind}"), axis=np.eye(3)[axis])
    return spec.compile()


@pytest.mark.parametrize(
    ("rate_map", "rotation", "size"),
    [
        (motions.euler_map, lambda x: Rotation.from_euler("ZYX", x), 3),
        (lambda x: motions.euler_map(x, "zxz"), lambda x: Rotation.from_euler("ZXZ", x), 3),
        (motions.rotation_vector_map, Rotation.from_rotvec, 3),
        (
            lambda x: motions.rotation_vector_map(1e-5 * x) * 1e-5,
            lambda x: Rotation.from_rotvec(1e-5 * x),
            3,
        ),
        (motions.quaternion_map, lambda x: Rotation.from_quat(x, scalar_first=True), 4),
    ],
)
def test_each_map_gives_the_angular_velocity_of_its_coordinates(rate_map, rotation, size, rng):
    x, spin = rng.normal(size=size), rng.normal(size=3)
    step = 1e-6 * motions.coordinate_rates(rate_map(x), spin)
    assert_allclose((rotation(x + step) * rotation(x - step).inv()).as_rotvec(), 2e-6 * spin, 1e-6)


def test_singular_coordinates_are_refused():
    for rate_map in (
        motions.euler_map((0.3, np.pi / 2, 1)),
        motions.euler_map((0.3, 0, 1), "zyz"),
        motions.rotation_vector_map((0, 2 * np.pi, 0)),
    ):
        with pytest.raises(sf.InputError, match="use a quaternion"):
            motions.coordinate_rates(rate_map, (1, 2, 3))


@pytest.mark.parametrize(
    ("kind", "joints"),
    [
        ("ball", [("BALL", 2)]),
        ("universal", [("HINGE", 0), ("HINGE", 1)]),
        ("planar", [("SLIDE", 0), ("SLIDE", 1), ("HINGE", 2)]),
        ("free", [("FREE", 2)]),
    ],
)
def test_a_motion_subspace_is_mujocos_jacobian(kind, joints):
    model = jointed(*joints)
    data = rigid_body.evaluate(model, (0.7, -0.4) if kind == "universal" else model.qpos0)
    expected = rigid_body.jacobian(model, data, "body")
    assert_allclose(motions.motion_subspace(kind, (0.7, -0.4)), expected, atol=1e-12)


def test_a_ball_joint_swings_as_three_massless_hinges_do():
    angles, spin = np.array([0.4, -0.5, 0.3]), np.array([1.0, -2.0, 0.5])
    ball, gimbal = jointed(("BALL", 2)), jointed(("HINGE", 2), ("HINGE", 1), ("HINGE", 0))
    start = Rotation.from_euler("ZYX", angles)
    one = rigid_body.evaluate(ball, start.as_quat(scalar_first=True), start.inv().apply(spin))
    rates = motions.coordinate_rates(motions.euler_map(angles), spin)
    other = rigid_body.evaluate(gimbal, angles, rates)
    mujoco.mj_step(ball, one, 800)
    mujoco.mj_step(gimbal, other, 800)
    end = Rotation.from_quat(one.qpos, scalar_first=True)
    assert (end * start.inv()).magnitude() > 0.1
    assert_allclose(end.as_euler("ZYX"), other.qpos, atol=1e-5)
    assert_allclose(end.apply(one.qvel), motions.euler_map(other.qpos) @ other.qvel, atol=1e-5)
