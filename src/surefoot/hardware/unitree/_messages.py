"""The messages' fields, as Unitree's SDK declares them (unitree_sdk2, BSD-3-Clause).

A field is a name, a type, and perhaps a count. A type is a NumPy code or another struct.
"""

from typing import NamedTuple


class Struct(NamedTuple):
    name: str
    fields: tuple[tuple, ...]


def _struct(package: str, name: str, text: str, **nested: Struct) -> Struct:
    """From words such as `q:f4` and `reserve:u4:3`."""
    words = [word.split(":") for word in text.split()]
    fields = [(field, nested.get(kind, kind), *map(int, count)) for field, kind, *count in words]
    return Struct(f"unitree_{package}.msg.dds_.{name}_", tuple(fields))


_COMMAND = "mode:u1 q:f4 dq:f4 tau:f4 kp:f4 kd:f4"
_MOTOR = "mode:u1 q:f4 dq:f4 ddq:f4 tau_est:f4"
_IMU = "quaternion:f4:4 gyroscope:f4:3 accelerometer:f4:3 rpy:f4:3"
_HEAD = "head:u1:2 level_flag:u1 frame_reserve:u1 sn:u4:2 version:u4:2 bandwidth:u2"

HG_COMMAND = _struct(
    "hg",
    "LowCmd",
    "mode_pr:u1 mode_machine:u1 motor_cmd:motor:35 reserve:u4:4 crc:u4",
    motor=_struct("hg", "MotorCmd", f"{_COMMAND} reserve:u4"),
)
HG_STATE = _struct(
    "hg",
    "LowState",
    "version:u4:2 mode_pr:u1 mode_machine:u1 tick:u4 imu_state:imu motor_state:motor:35 "
    "wireless_remote:u1:40 reserve:u4:4 crc:u4",
    imu=_struct("hg", "IMUState", f"{_IMU} temperature:i2"),
    motor=_struct(
        "hg",
        "MotorState",
        f"{_MOTOR} temperature:i2:2 vol:f4 sensor:u4:2 motorstate:u4 reserve:u4:4",
    ),
)
GO_COMMAND = _struct(
    "go",
    "LowCmd",
    f"{_HEAD} motor_cmd:motor:20 bms_cmd:bms wireless_remote:u1:40 led:u1:12 fan:u1:2 gpio:u1 "
    "reserve:u4 crc:u4",
    motor=_struct("go", "MotorCmd", f"{_COMMAND} reserve:u4:3"),
    bms=_struct("go", "BmsCmd", "off:u1 reserve:u1:3"),
)
GO_STATE = _struct(
    "go",
    "LowState",
    f"{_HEAD} imu_state:imu motor_state:motor:20 bms_state:bms foot_force:i2:4 foot_force_est:i2:4 "
    "tick:u4 wireless_remote:u1:40 bit_flag:u1 adc_reel:f4 temperature_ntc1:u1 "
    "temperature_ntc2:u1 power_v:f4 power_a:f4 fan_frequency:u2:4 reserve:u4 crc:u4",
    imu=_struct("go", "IMUState", f"{_IMU} temperature:u1"),
    motor=_struct(
        "go",
        "MotorState",
        f"{_MOTOR} q_raw:f4 dq_raw:f4 ddq_raw:f4 temperature:u1 lost:u4 reserve:u4:2",
    ),
    bms=_struct(
        "go",
        "BmsState",
        "version_high:u1 version_low:u1 status:u1 soc:u1 current:i4 cycle:u2 bq_ntc:u1:2 "
        "mcu_ntc:u1:2 cell_vol:u2:15",
    ),
)

_IDENTITY = _struct("api", "RequestIdentity", "id:i8 api_id:i8")
REQUEST = _struct(
    "api",
    "Request",
    "header:header parameter:text binary:bytes",
    header=_struct(
        "api",
        "RequestHeader",
        "identity:identity lease:lease policy:policy",
        identity=_IDENTITY,
        lease=_struct("api", "RequestLease", "id:i8"),
        policy=_struct("api", "RequestPolicy", "priority:i4 noreply:bool"),
    ),
)
RESPONSE = _struct(
    "api",
    "Response",
    "header:header data:text binary:bytes",
    header=_struct(
        "api",
        "ResponseHeader",
        "identity:identity status:status",
        identity=_IDENTITY,
        status=_struct("api", "ResponseStatus", "code:i4"),
    ),
)
