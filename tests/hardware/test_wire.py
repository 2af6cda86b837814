"""Unitree's messages, against vectors from the maker's SDK and against Cyclone's own codec."""

import hashlib
import struct

import numpy as np
import pytest

import surefoot as sf
from surefoot.hardware import unitree
from surefoot.hardware.unitree import _messages as messages
from surefoot.hardware.unitree import _models, _network, _remote
from surefoot.hardware.unitree._codec import Codec
from surefoot.hardware.unitree._packet import Packet, crc_of

LOW_LEVEL = messages.HG_COMMAND, messages.HG_STATE, messages.GO_COMMAND, messages.GO_STATE


def test_the_crc_and_sizes_are_the_makers():
    assert crc_of(np.array([0], "u4")) == 0xC704DD7B
    assert crc_of(np.array([0x12345678], "u4")) == 0xDF8A8A2B
    command, state, go_command, go_state = packets = [Packet(each) for each in LOW_LEVEL]
    assert [each.fields.nbytes for each in packets] == [1004, 2092, 812, 1180]
    assert (command.crc(), go_state.crc()) == (0xFE172F9F, 0x85F11EA6)
    go_command.fields["head"], go_command.fields["level_flag"] = (0xFE, 0xEF), 0xFF
    assert go_command.crc() == 0x322AC991
    imu, motors = state.fields["imu_state"], state.fields["motor_state"]
    state.fields["mode_machine"], state.fields["tick"] = 5, 1000
    imu["quaternion"][0], imu["accelerometer"][2], imu["temperature"] = 1, 9.75, 40
    motors["mode"][:29], motors["q"][:29] = 1, np.arange(29) / 8
    assert state.crc() == 0xB04D9A12


def test_a_command_for_g1_is_the_makers_byte_for_byte(g1):
    codec, index, ones = Codec(g1), np.arange(29.0), np.ones(29)
    codec.set_machine(5)
    command = sf.Command(
        index, position=index / 8, velocity=-ones / 2, stiffness=40 * ones, damping=ones
    )
    wire = codec.pack_command(command)
    assert hashlib.sha256(wire).hexdigest().startswith("57e3d5ee30461aff")
    np.testing.assert_array_equal(codec.take_command(wire).position, index / 8)
    assert codec.take_command(wire[:100] + b"\1" + wire[101:]) is None


@pytest.mark.parametrize("message", LOW_LEVEL, ids=lambda each: each.name)
def test_cyclone_reads_and_writes_the_same_bytes(message):
    pytest.importorskip("cyclonedds")
    packet, random = Packet(message), np.random.default_rng(0)

    def leaves(fields, sample):
        for name in fields.dtype.names:
            field, value = fields[name], sample and getattr(sample, name)
            if not field.dtype.names:
                yield field, list(value) if isinstance(value, bytes) else value
            else:
                for index in np.ndindex(field.shape):
                    part = value[index[0]] if value and index else value
                    yield from leaves(field[*index, ...], part)

    for field, _ in leaves(packet.fields, None):
        field[...] = random.integers(1, 120, field.shape)
    wire = packet.pack()
    sample = _network.idl_type(message, "octet").deserialize(wire)
    assert all(np.array_equal(*pair) for pair in leaves(packet.fields, sample))
    again = Packet(message)
    assert again.unpack(sample.serialize(use_version_2=False))
    assert again.pack() == wire and not again.unpack(wire[:-4])


@pytest.mark.parametrize(
    ("message", "spelling", "identity"),
    [
        (messages.HG_COMMAND, "octet", "6569fc15f0d47aa8600b9e91fbbc"),
        (messages.HG_STATE, "octet", "2f38296b52aa0230b92d378b1e39"),
        (messages.HG_COMMAND, "uint8", "fa968ef7"),
        (messages.HG_STATE, "uint8", "2d915113"),
    ],
)
def test_the_types_have_the_identities_of_the_makers_two_sdks(message, spelling, identity):
    pytest.importorskip("cyclonedds")
    kind = _network._raw_type(message, spelling).__idl__
    kind.populate()
    kind.fill_type_data()
    found = kind.get_type_info().minimal.typeid_with_size.type_id.equivalence_hash
    assert bytes(found).hex().startswith(identity)


def test_motors_are_found_by_name(g1, h1, humanoid):
    assert _models.model_of(g1) == (_models.G1, list(range(29)))
    slots = dict(zip(h1.joint_names, _models.model_of(h1)[1], strict=True))
    wanted = {"right_hip_roll": 0, "left_knee": 5, "torso": 6, "left_ankle": 10, "left_elbow": 19}
    assert wanted.items() <= slots.items()
    orders = Codec(h1).command.fields["motor_cmd"]
    assert orders["mode"].tolist() == [10] * 9 + [0] + [1] * 10
    assert (orders["q"][9], orders["dq"][9]) == (np.float32(2.146e9), 16000)
    with pytest.raises(sf.InputError, match="not those of a Unitree"):
        Codec(humanoid)
    with pytest.raises(sf.InputError, match=r"mode_machine 4.* waist_roll"):
        _models.check_variant(g1, 4)


@pytest.mark.parametrize(
    ("model", "absent", "wanted"),
    [
        (_models.H1_2, (), {"left_hip_yaw": 0, "right_hip_roll": 8, "right_wrist_yaw": 26}),
        (_models.G1, _models.G1.optional, {"waist_yaw": 12, "left_elbow": 18, "right_elbow": 25}),
    ],
)
def test_the_order_of_a_files_joints_does_not_matter(model, absent, wanted):
    names = sorted(set(model.motors) - set(absent))
    robot = type("File", (), {"joint_names": [f"{name}_joint" for name in names]})
    found, slots = _models.model_of(robot)
    assert found is model and wanted.items() <= dict(zip(names, slots, strict=True)).items()


def test_the_remotes_bytes():
    raw = (
        bytes([0x55, 0x51, 0b101, 0b10]) + struct.pack("<5f", 0.5, -0.25, np.nan, 9, 7) + bytes(16)
    )
    remote = unitree.Remote(buttons={"R1", "start", "B"}, left=(0.5, 1.0), right=(-0.25, 0.0))
    assert _remote.remote_of(raw) == remote == _remote.remote_of(_remote.packed(remote))


def test_steps_are_counted_from_the_motion_where_there_is_no_clock():
    from surefoot.hardware.unitree._step_counter import StepCounter

    speeds = np.cos(np.outer(0.005 * np.arange(40), [3, 5, 8]))
    angles, counter = 0.005 * speeds.cumsum(axis=0), StepCounter(0.005)
    published = [0, 1, 1, 3, 4, 7, 7, 7, 8, 10]
    found = [counter.since_last(angles[step], speeds[step]) for step in published]
    assert found[1:] == np.diff(published).tolist()
