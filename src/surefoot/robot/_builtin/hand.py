"""The built-in hand: four like fingers round a palm that faces up, on a fixed post."""

import math

from surefoot.robot._read.source import Source

HAND = "hand"
_FINGERS = 4
_PALM_RADIUS, _PALM_HEIGHT = 0.045, 0.1  # m
_TIP_RADIUS = 0.01  # m
_SPEED = 10.0  # rad/s
_SHELL, _FRAME, _ACCENT = "0.93 0.93 0.91 1", "0.16 0.18 0.22 1", "0.95 0.45 0.13 1"
# Each finger from the palm out: the joint, its axis and range, and its link's length and mass.
_LINKS = (
    ("spread", "1 0 0", "-0.6 0.6", 0.012, 0.02),
    ("knuckle", "0 -1 0", "-1.5 0.6", 0.06, 0.035),
    ("middle", "0 -1 0", "0 2.6", 0.055, 0.025),
)


def hand_source() -> Source:
    """Its fingertips are balls, at the sites "tip0" to "tip3", counter-clockwise from +x."""
    joints = [f"{link[0]}{finger}" for finger in range(_FINGERS) for link in _LINKS]
    motors = "".join(f'<motor name="{name}" joint="{name}" ctrlrange="-1 1"/>' for name in joints)
    mjcf = f"""
<mujoco model="{HAND}">
  <compiler angle="radian"/>
  <default><joint armature="0.0005" damping="0.005"/></default>
  <worldbody>
    <body name="palm" pos="0 0 {_PALM_HEIGHT}">
      <geom type="cylinder" size="{_PALM_RADIUS + 0.006} 0.009" pos="0 0 -0.018" mass="0.3"
            rgba="{_SHELL}"/>
      <geom type="cylinder" size="0.025" fromto="0 0 -{_PALM_HEIGHT} 0 0 -0.027" mass="0.2"
            rgba="{_FRAME}"/>
      {"".join(map(_finger, range(_FINGERS)))}
    </body>
  </worldbody>
  <actuator>{motors}</actuator>
</mujoco>"""
    return Source(HAND, mjcf, "MJCF", velocity_limits=dict.fromkeys(joints, _SPEED))


def _finger(index: int) -> str:
    turn = math.tau * index / _FINGERS
    x, y = _PALM_RADIUS * math.cos(turn), _PALM_RADIUS * math.sin(turn)
    text, place = "", f'pos="{x:.6f} {y:.6f} 0" euler="0 0 {turn}"'
    for joint, axis, limits, length, mass in _LINKS:
        name, last = f"{joint}{index}", joint == _LINKS[-1][0]
        text += f"""
<body name="{name}" {place}>
  <joint name="{name}" axis="{axis}" range="{limits}"/>
  <geom type="capsule" size="0.007" fromto="0 0 0 0 0 {length - 0.008 * last}" mass="{mass}"
        rgba="{_SHELL}"/>
  <geom type="sphere" size="0.009" mass="0.005" rgba="{_FRAME}"/>"""
        place = f'pos="0 0 {length}"'
    text += f'<geom type="sphere" size="{_TIP_RADIUS}" {place} mass="0.005" rgba="{_ACCENT}"/>'
    return f'{text}<site name="tip{index}" {place}/>' + "</body>" * len(_LINKS)
