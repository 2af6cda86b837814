"""A network that copies its input shows what a policy observes; the published ones must walk."""

import copy
import json
import pickle

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import surefoot as sf
from surefoot import sim
from surefoot.policies import Policy

onnx = pytest.importorskip("onnx")
yaml = pytest.importorskip("yaml")
BASE = {"default_pose": 0.05, "stiffness": 50, "damping": 2, "action_scale": 1, "action_offset": 0}


def state_at(robot, tick):
    random = np.random.default_rng(tick)
    qpos = robot.stance + random.uniform(-0.1, 0.1, robot.model.nq)
    qpos[3:7] /= np.linalg.norm(qpos[3:7])
    return sf.State(0.02 * tick, qpos, random.normal(size=robot.model.nv))


def joint_values(robot, state, names):
    joints = [robot.model.joint(name) for name in names]
    return state.qpos[[j.qposadr[0] for j in joints]], state.qvel[[j.dofadr[0] for j in joints]]


def in_base_axes(state, vector):
    return Rotation.from_quat(state.qpos[3:7], scalar_first=True).inv().apply(vector)


@pytest.fixture
def described(humanoid, write_network, tmp_path):
    """A policy with our own description, whose first actions are its observation."""

    def make(width, *, actions=None, **keys):
        weights = np.eye(width, actions or len(humanoid.joint_names))
        network = write_network(tmp_path / "net.onnx", weights)
        (tmp_path / "description.json").write_text(json.dumps(BASE | keys))
        return Policy(humanoid, network)

    return make


def test_terms_are_clipped_scaled_and_in_the_bases_axes(humanoid, described):
    two = list(humanoid.joint_names[5:2:-2])
    terms = {
        "base_lin_vel": 2,
        "projected_gravity": 1,
        "base_ang_vel": {"scale": 3, "clip": [-0.2, 0.2]},
        "joint_vel": {"scale": 3, "clip": [-0.2, 0.2], "scale_first": True, "joints": two},
        "joint_pos_rel": {"joints": two},
        "command": [1, 2, 3],
    }
    policy, state = (
        described(16, terms=terms, commands={"left": [-0.1, 0.1]}),
        state_at(humanoid, 0),
    )
    policy.set_velocity(forward=0.5, left=0.4, turn=-1)
    angles, speeds = joint_values(humanoid, state, two)
    expected = [
        *(2 * in_base_axes(state, state.qvel[:3]), in_base_axes(state, [0, 0, -1])),
        *(3 * state.qvel[3:6].clip(-0.2, 0.2), (3 * speeds).clip(-0.2, 0.2)),
        *(angles - 0.05, [0.5, 0.2, -3]),
    ]
    assert policy.step(state).position[:16] == pytest.approx(np.concatenate(expected), abs=1e-6)
    assert [(each.command, round(each.amount, 9)) for each in policy.status.shortfalls] == [
        ("velocity", 0.3)
    ]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, [1, 1, 2, 10, 0, 10, 0, 20, 0]),
        ({"history_fill": "zeros"}, [0, 1, 2, 0, 0, 10, 0, 20, 0]),
        ({"history_order": "frame"}, [1, 10, 0, 1, 10, 0, 2, 20, 0]),
    ],
)
def test_history_goes_oldest_first(humanoid, described, keys, expected):
    policy = described(9, terms={"command_ang_vel": 1, "command_lin_vel": 10}, history=3, **keys)
    for tick in (1, 2):
        policy.set_velocity(forward=tick, turn=tick)
        command = policy.step(state_at(humanoid, tick))
    assert command.position[:9].tolist() == expected


def test_the_network_keeps_its_own_rate_through_jitter(humanoid, described):
    policy, state = described(2, terms={"gait_phase": 1}, stride_seconds=100), state_at(humanoid, 0)
    for tick, jitter in enumerate(np.random.default_rng(0).uniform(-4e-4, 4e-4, 500)):
        state.time = 7 + 0.002 * tick + jitter
        sine, cosine = policy.step(state).position[:2]
    assert np.arctan2(sine, cosine) == pytest.approx(2 * np.pi * 50 * 0.02 / 100, rel=1e-5)


def test_deploy_yaml_has_gains_by_motor_and_the_rest_by_slot(humanoid, write_network, tmp_path):
    count = len(humanoid.joint_names)
    slots, pose = np.roll(np.arange(count), 3), np.linspace(0, 0.05, count)
    deploy = {
        "joint_ids_map": slots.tolist(),
        "step_dt": 0.02,
        "stiffness": list(range(count)),
        "damping": [1] * count,
        "default_joint_pos": pose.tolist(),
        "actions": {"JointPositionAction": {"scale": [0.5] * count, "joint_ids": "ALL"}},
        "observations": {"joint_pos_rel": {"params": {}, "scale": None, "history_length": 1}},
    }
    write_network(tmp_path / "exported/policy.onnx", np.eye(count), external=True)
    (tmp_path / "params").mkdir()
    tagged = "!!python/object/apply:builtins.slice [null, null, null]"
    text = yaml.dump(deploy).replace("ALL", tagged)
    text += f"extra: !!python/object/apply:os.mkdir ['{tmp_path / 'ran'}']"
    (tmp_path / "params/deploy.yaml").write_text(text)
    state = state_at(humanoid, 0)
    angles, _ = joint_values(humanoid, state, humanoid.joint_names)
    for path in (".", "params/deploy.yaml", "exported/policy.onnx"):
        command = Policy(humanoid, tmp_path / path).step(state)
        assert command.position[slots] == pytest.approx(0.5 * (angles[slots] - pose), abs=1e-6)
        assert command.stiffness.tolist() == list(range(count))
    assert not (tmp_path / "ran").exists()
    (tmp_path / "exported/policy.onnx.data").unlink()
    with pytest.raises(sf.InputError, match=r"weights in policy\.onnx\.data, which is not beside"):
        Policy(humanoid, tmp_path)


def test_mjlabs_metadata_drives_joints_by_name(humanoid, write_network, tmp_path):
    names = [name for foot in humanoid.feet for name in foot.joints][::-1]
    metadata = {
        "joint_names": ",".join(names),
        "joint_stiffness": ",".join(["40.000"] * len(names)),
        "joint_damping": ",".join(["2.000"] * len(names)),
        "default_joint_pos": ",".join(["0.050"] * len(names)),
        "observation_names": "joint_pos,command",
        "action_scale": "0.5",
    }
    weights, state = np.eye(len(names) + 3, len(names)), state_at(humanoid, 0)
    command = Policy(humanoid, write_network(tmp_path / "a.onnx", weights, metadata=metadata))
    command = command.step(state)
    expected = dict(zip(humanoid.joint_names, humanoid.stance[7:], strict=True))
    angles, _ = joint_values(humanoid, state, names)
    expected |= dict(zip(names, 0.05 + 0.5 * (angles - 0.05), strict=True))
    assert command.position == pytest.approx(list(expected.values()), abs=1e-6)
    assert (command.stiffness > 0).all()
    metadata["joint_stiffness"] = ",".join(map(str, range(len(names))))
    with pytest.raises(sf.InputError, match="listed by actuator"):
        Policy(humanoid, write_network(tmp_path / "a.onnx", weights, metadata=metadata))


def test_a_recurrent_network_remembers_and_so_does_its_copy(humanoid, tmp_path):
    model = onnx.parser.parse_model(
        '<ir_version: 9, opset_import: ["" : 17]> sum (float[N, 1] obs, float[1, 1] h_in) '
        "=> (float[1, 1] h_out, float[1, 1] y) { h_out = Add(obs, h_in) y = Neg(h_out) }"
    )
    onnx.save(model, tmp_path / "net.onnx")
    keys = BASE | {"terms": {"command_ang_vel": 1}, "joints": [humanoid.joint_names[0]]}
    (tmp_path / "description.json").write_text(json.dumps(keys))
    policy = Policy(humanoid, tmp_path)
    policy.set_velocity(turn=0.25)
    assert policy.step(state_at(humanoid, 0)).position[0] == -0.25
    (tmp_path / "net.onnx").unlink()
    for each in (copy.deepcopy(policy), pickle.loads(pickle.dumps(policy)), policy):
        assert each.step(state_at(humanoid, 1)).position[0] == -0.5
    policy.reset()
    assert policy.step(state_at(humanoid, 2)).position[0] == 0


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"terms": {"command": 1}}, "6 wide, but its terms come to 3.*history = 2"),
        ({"terms": {"height_scan": 1}}, "unknown observation term 'height_scan'"),
        ({"terms": {"gait_phase": 1}}, "needs stride_seconds"),
        ({"joints": ["tail", "wing"]}, "does not have: tail, wing"),
        ({"stiffness": None, "damping": None}, "lacks stiffness .*; damping"),
        ({"stiffness": [1, 2]}, "stiffness must be one number or a list of"),
        ({"stiffness": {"left*": 1}}, "stiffness gives nothing for .*right"),
        ({"default_pose": 3}, "another robot"),
        ({"perod": 1}, "Did you mean 'period'"),
        ({"version": 2}, "Upgrade"),
        ({"actions": 4}, "gives 4 actions"),
    ],
)
def test_what_does_not_fit_is_named(described, keys, words):
    with pytest.raises(sf.InputError, match=rf"net\.onnx: .*{words}"):
        described(6, **{"terms": {"command": 1, "base_ang_vel": 1}} | keys)


def test_a_bare_or_broken_network_is_refused(humanoid, write_network, tmp_path):
    network = write_network(tmp_path / "net.onnx", np.eye(3))
    with pytest.raises(sf.InputError, match=r"nothing says what net\.onnx observes"):
        Policy(humanoid, network)
    network.write_bytes(network.read_bytes()[:60])
    with pytest.raises(sf.InputError, match="cut short"):
        Policy(humanoid, network)


def test_it_only_damps_on_bad_input_a_fall_or_a_stop(humanoid, described):
    policy = described(3, terms={"base_ang_vel": 1})
    broken, fallen = state_at(humanoid, 0), state_at(humanoid, 2)
    broken.qvel[4], fallen.qpos[3:7] = np.nan, [0.7, 0.7, 0, 0]
    states = broken, state_at(humanoid, 1), fallen, state_at(humanoid, 3)
    commands = [policy.step(state) for state in states]
    assert policy.status.fallen
    policy.reset()
    policy.stop()
    commands.append(policy.step(states[1]))
    assert [each.status for each in commands] == [
        "invalid_input",
        "ok",
        "fallen",
        "fallen",
        "stopped",
    ]
    for each in commands:
        assert each.stiffness.any() == bool(each.status) and each.damping.all()
        assert np.isfinite(each.position).all()


@pytest.mark.parametrize(
    ("name", "output"),
    [
        *((name, "servo") for name in ("unitree_rl_lab", "unitree_rl_mjlab", "holosoma")),
        ("unitree_rl_lab", "torque"),
    ],
)
def test_the_published_policies_walk(g1, policies_folder, name, output):
    policy = Policy(g1, policies_folder / name, output=output)
    policy.set_velocity(forward=0.5)
    recording = sim.Simulation(g1, policy).run(5)
    assert not recording.failed and len(recording.steps) >= 6
    travel = recording.com[-1] - recording.com[recording.time >= 2][0]
    assert travel[0] / 3 == pytest.approx(0.5, abs=0.12)


def test_a_policy_for_another_robot_is_refused(humanoid, policies_folder):
    for name, words in (("unitree_rl_mjlab", "29 motors"), ("holosoma", "does not have: .*_joint")):
        with pytest.raises(sf.InputError, match=words):
            Policy(humanoid, policies_folder / name)
