"""Models generated from MuJoCo's features load as MuJoCo compiles them, or say how they do not."""

import itertools
import warnings

import mujoco
import numpy as np
import pytest
import trimesh

import surefoot as sf
from surefoot.robot import ModelWarning

MOTORS = [
    '<motor {on} gear="{gear}" ctrlrange="-{a} {a}"/>',
    '<motor {on} gear="{gear}" ctrlrange="-{a} {b}" armature="0.01" damping="0.02 0.01"/>',
    '<motor {on} ctrlrange="-{a} {a}"/><motor {on} forcerange="-{b} {b}"/>',
    '<motor {on} ctrlrange="-{a} {a}"/><motor {on} group="3" ctrlrange="-99 99"/>',
    '<motor {on} ctrlrange="0 {a}"/><motor {on} gear="-2" ctrlrange="0 {b}"/>',
    '<motor {on} ctrlrange="-{a} {a}"/><damper {on} kv="1" ctrlrange="0 1"/>',
    '<position {on} kp="50" gear="{gear}" forcerange="-{a} {a}"/>',
    '<velocity {on} kv="5" forcerange="-{a} {b}"/>',
    '<intvelocity {on} kp="900" actrange="-9 9" forcerange="-{a} {a}"/>',
    '<pid {on} kp="5" forcerange="-{a} {a}"/>',
    '<general {on} gainprm="{b}" dyntype="filterexact" dynprm="0.01" ctrlrange="-{a} {a}"/>',
    '<general {on} dyntype="integrator" actlimited="true" actrange="-{a} {a}" ctrlrange="-1 1"/>',
    '<cylinder {on} area="{b}" timeconst="0.02" bias="0.1 0 0" ctrlrange="-{a} {a}"/>',
    '<dcmotor {on} nominal="24 {a} 100" gear="{gear}" ctrlrange="-12 12"/>',
    '<dcmotor {on} nominal="24 {a} 100" input="pos" controller="5 0 0 0 0 18"/>',
    '<dcmotor {on} nominal="24 9 100" saturation="{a} 0 0"/>',
    '<damper {on} kv="2" ctrlrange="0 1"/>',
    "",
]
JOINTS = [
    'range="-1 1.5"',
    'range="-40 50" ref="5" damping="0.3" frictionloss="0.1" armature="0.02"',
    'stiffness="3 1" springref="0.4" damping="0.1 0.05" pos="0.01 0 0.02"',
    'springdamper="0.3 0.7"',
    'type="slide" range="-0.1 0.2" stiffness="20"',
    'class="heavy" actuatorfrcrange="-2.5 2.5"',
]
MASSES = [
    '<geom type="capsule" size="0.02" fromto="0 0 0 0.15 0 0" density="700"/>',
    '<geom type="mesh" mesh="block" pos="0.05 0 0"/>',
    '<geom type="box" size="0.03 0.02 0.01" mass="0.4" contype="2" conaffinity="4"/>',
    '<geom size="0.03" contype="4" conaffinity="0" shellinertia="true" density="20"/>',
    '<inertial pos="0.05 0 0" euler="0.2 0.3 0" mass="0.7" diaginertia=".002 .003 .004"/>',
    '<inertial pos="0 .02 0" mass="1" fullinertia=".003 .004 .005 .001 0 0"/><geom size=".02"/>',
    '<frame pos=".1 0 0" euler="0 1 0"><inertial pos="0 0 .1" mass="2" diaginertia=".1 .2 .25"/>'
    "</frame>",
    '<geom size="0.02"/><attach model="tool" body="tool" prefix="{name}/"/>',
    '<replicate count="3" offset="0.03 0 0"><geom size="0.01"/></replicate>',
]
FRAMES = [
    *[""] * 5,
    'pos="0 0.05 0" euler="0.3 0 0.2"',
    'childclass="heavy"',
    'scale="1.5"',
    'scale="0.7" scaling="geometry"',
    'massscale="3"',
]
SETTINGS = [
    *[""] * 4,
    '<compiler angle="radian" eulerseq="ZYX"/>',
    '<compiler boundmass="0.3" boundinertia="0.001"/>',
    '<compiler inertiafromgeom="auto" fusestatic="true" discardvisual="true"/>',
    '<option><flag damper="disable"/></option>',
    '<option><flag spring="disable" frictionloss="disable"/></option>',
    '<option><flag limit="disable" equality="disable"/></option>',
]
TIES = [
    "",
    '<equality><joint joint1="j2" joint2="j1" polycoef="0 0.5 0.1 0 0"/></equality>',
    '<equality><connect body1="b3" body2="b0" anchor="0.1 0 0"/></equality>',
    '<equality><connect body1="b3" anchor="0.1 0 0"/></equality>',
    '<equality><weld body1="b3" body2="b1" active="false"/></equality>',
    '<tendon><spatial stiffness="9" damping="1" range="0 2"><site site="peg"/><site site="s3"/>'
    "</spatial></tendon>",
    '<tendon><fixed stiffness="2" armature="0.01"><joint joint="j1" coef="1"/>'
    '<joint joint="j3" coef="-2"/></fixed></tendon>',
    '<contact><exclude body1="b0" body2="b2"/><pair geom1="g0" geom2="g3"/></contact>',
]


def generated(seed, folder):
    """A fixed arm of three joints, with a random feature in each place."""
    random = np.random.default_rng(seed)

    def any_of(options):
        return options[random.integers(len(options))]

    for place, size in (("tool", 0.02), ("", 0.06)):
        (folder / place).mkdir(exist_ok=True)
        trimesh.creation.box([size, 0.03, 0.04]).export(folder / place / "block.stl")
    (folder / "tool" / "tool.xml").write_text("""<mujoco><asset><mesh file="block.stl"/></asset>
    <worldbody><body name="tool"><geom type="mesh" mesh="block"/></body></worldbody></mujoco>""")
    chain = tendons = motors = ""
    for i in (3, 2, 1, 0):
        joint = f'<joint name="j{i}" axis="{any_of(["0 1 0", "1 0 1"])}" {any_of(JOINTS)}/>'
        chain = f"""<body name="b{i}" pos="0.2 0 0.05" euler="0.1 0.2 0">{joint * bool(i)}
        <site name="s{i}"/><geom name="g{i}" size="0.01" mass="0" contype="0" conaffinity="0"/>
        {any_of(MASSES).format(name=i)}{chain}</body>"""
        if frame := any_of(FRAMES):
            chain = f"<frame {frame}>{chain}</frame>"
    for i in (1, 2, 3):
        on = any_of([f'joint="j{i}"', f'joint="j{i}"', f'tendon="t{i}"'])
        limit = any_of(["", 'actuatorfrcrange="-2 2"']) * ("tendon" in on)
        tendons += f'<fixed name="t{i}" {limit}><joint joint="j{i}" coef="-1.5"/></fixed>'
        a, b, gear = *random.uniform(1, 6, 2).round(2), any_of([1, 4, -3])
        # MuJoCo cannot scale a DC motor. With no actuator at all, every joint would be driven.
        scaled = 'scale="1.5"' in chain or "massscale" in chain
        motor = any_of([m for m in MOTORS if (m or i > 1) and not (scaled and "dcmotor" in m)])
        motors += motor.format(on=on, a=a, b=b, gear=gear)
    path = folder / "arm.xml"
    path.write_text(f"""<mujoco>{any_of(SETTINGS)}<option actuatorgroupdisable="3"/>
    <default><default class="heavy"><joint damping="2" armature="0.1"/><site euler="0 1 0"/>
    </default></default><asset><mesh file="block.stl"/><model name="tool" file="tool/tool.xml"/>
    </asset><worldbody><site name="peg" pos="0 0 1"/>{chain}</worldbody><tendon>{tendons}</tendon>
    <actuator>{motors}</actuator>{any_of(TIES)}</mujoco>""")
    return path


def compiled(path):
    spec = mujoco.MjSpec.from_file(str(path))
    spec.compiler.fusestatic = False
    return spec.compile()


def strongest_torques(model):
    """Both ways, with the joints held still and every command at one of its ends."""
    data, torques = mujoco.MjData(model), []
    for sides in itertools.product((0, 1), repeat=model.nactuator):
        for actuator, side in enumerate(sides):
            first = model.actuator_ctrladr[actuator]
            data.ctrl[first : first + model.actuator_ctrlnum[actuator]] = (-1e6, 1e6)[side]
            if (state := model.actuator_actadr[actuator]) >= 0:
                limited = model.actuator_actlimited[actuator]
                bounds = model.actuator_actrange if limited else model.actuator_ctrlrange
                data.act[state] = bounds[actuator if limited else first, side]
        mujoco.mj_forward(model, data)
        torques.append(data.qfrc_actuator.copy())
    return np.minimum(np.max(torques, axis=0), -np.min(torques, axis=0))


def state_of(model, qpos, qvel):
    data = mujoco.MjData(model)
    data.qpos[:], data.qvel[:] = qpos, qvel
    mujoco.mj_forward(model, data)
    return data


def inertia_of(model, data):
    inertia = np.zeros((model.nv, model.nv))
    mujoco.mj_fullM(model, data, inertia)
    return inertia


@pytest.mark.parametrize("seed", [*range(40), 53, 55, 243])
def test_a_generated_model_is_the_one_that_mujoco_compiles(seed, tmp_path):
    path = generated(seed, tmp_path)
    theirs = compiled(path)
    with warnings.catch_warnings(action="error", category=ModelWarning):
        robot = sf.Robot.load(path)
    ours, close = robot.model, {"rtol": 2e-4, "atol": 2e-5}
    assert not {"differs-from-mujoco", "not-compared"} & {each.code for each in robot.findings}
    np.testing.assert_allclose(ours.body_mass, theirs.body_mass, **close)
    qpos, qvel = np.random.default_rng(seed).uniform(-0.5, 0.5, (2, 3))
    here, there = state_of(ours, qpos, qvel), state_of(theirs, qpos, qvel)
    for name in ("xpos", "xmat", "xipos", "qfrc_bias", "qfrc_passive", "ten_length"):
        np.testing.assert_allclose(getattr(here, name), getattr(there, name), **close, err_msg=name)
    rotors = inertia_of(ours, here) - inertia_of(theirs, there)
    if "assumed-rotor-inertia" in {each.code for each in robot.findings}:
        rotors -= np.diag(
            ours.dof_armature
            * (np.diag(rotors) > ours.dof_armature / 2)
            * (theirs.dof_armature == 0)
        )
    np.testing.assert_allclose(rotors, 0, atol=2e-4 * theirs.dof_M0.max())
    assert (here.ne, here.nf, here.nl) == (there.ne, there.nf, there.nl)
    np.testing.assert_allclose(here.efc_pos[: here.ne], there.efc_pos[: there.ne], **close)
    limits = dict(zip(robot.joint_names, robot.torque_limits, strict=True))
    found = [limits.get(f"j{i}", 0) for i in (1, 2, 3)]
    np.testing.assert_allclose(found, strongest_torques(theirs), **close)


@pytest.mark.parametrize(
    ("setting", "quantity"),
    [
        ('<option viscosity="2" density="900"/>', "passive force"),
        ('<option><flag filterparent="disable"/></option>', "collision"),
        (
            '<worldbody><body name="post"><geom size=".1"/></body></worldbody>'
            '<equality><connect body1="b" body2="post" anchor="0 0 0"/></equality>',
            "equality",
        ),
    ],
)
def test_what_the_loader_does_not_keep_becomes_a_finding(tmp_path, setting, quantity):
    path = tmp_path / "arm.xml"
    path.write_text(f"""<mujoco>{setting}<worldbody><body><geom size=".1"/><body><joint/>
    <geom size=".1" pos=".3 0 0"/><body name="b"><joint axis="0 1 0"/><geom size=".1" pos="1 0 0"/>
    </body></body></body></worldbody></mujoco>""")
    with pytest.warns(ModelWarning, match=f"its {quantity} is not as MuJoCo reads"):
        sf.Robot.load(path)


@pytest.mark.parametrize(
    ("spoil", "quantity"),
    [
        (lambda spec: setattr(spec.body("b2"), "mass", 9), "mass"),
        (lambda spec: setattr(spec.body("b2"), "ipos", [0, 0, 1]), "centre of mass"),
        (lambda spec: setattr(spec.body("b2"), "inertia", [1, 1, 1]), "inertia"),
        (lambda spec: setattr(spec.body("b2"), "pos", [0, 0, 1]), "position"),
        (lambda spec: setattr(spec.joint("j1"), "axis", [1, 1, 1]), "joint"),
        (lambda spec: setattr(spec.joint("j1"), "range", [-0.01, 0.02]), "range"),
        (lambda spec: setattr(spec.joint("j1"), "frictionloss", 7), "dry friction"),
        (lambda spec: setattr(spec.actuators[0], "ctrlrange", [-77, 77]), "strongest torque"),
    ],
)
def test_a_fault_in_the_loader_itself_would_be_found(tmp_path, monkeypatch, spoil, quantity):
    made = sf.Robot.spec

    def spoilt(robot, **options):
        spoil(spec := made(robot, **options))
        return spec

    monkeypatch.setattr(sf.Robot, "spec", spoilt)
    with pytest.warns(ModelWarning, match=f"its {quantity} is not as MuJoCo reads"):
        sf.Robot.load(generated(0, tmp_path))
