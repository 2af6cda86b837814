"""How deep a biped can squat and how far it must then lean, from a model of it seen from the side.

Points are complex, forward + i up, from the middle of the soles. The model has a shin, a thigh and
all above the hips as one link, and keeps the CoM over the feet. The knees come forward as the hips
sink, until the ankles can bend no further. A deeper squat must move the hips back, and the trunk
leans to make up for that.
"""

import functools
import math
from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import smoothstep
from surefoot.body._anatomy import Biped
from surefoot.control import FrameLike, Kinematics, waist_joints


@dataclass(frozen=True)
class SquatSettings:
    """Lengths are in legs, speeds in sqrt(g z), and angles in rad."""

    deepest: float = 0.66  # of the hips' standing height
    most_lean: float = 1.4
    forced_lean: float = 0.8  # the most that a crouch alone may bring about
    walking_depth: float = 0.36
    margin: float = 0.06  # kept from the ends of a joint's range
    heel_margin: float = 0.12  # further, from the ankle's, or a walk would go on tiptoe
    swing_margin: float = 0.35  # further, from the hip's, or a leg could not swing forward
    torque_used: float = 0.7  # share of the knee's
    stepping_lean: float = 0.8  # the most pitch, while it steps
    hip_used: float = 0.5  # share of one hip's torque that may hold that lean
    speeds: tuple[float, ...] = (0.1, 0.2, 0.3, 0.45)  # of a walk; beyond the last it stands tall
    stepping: float = 0.0  # how far the CoM passes the middle of a flat sole in any walk
    striding: float = 0.3  # and how much further, for each unit of speed
    arms_out: float = 0.08  # by which the hips go back to make up for arms that reach forward
    comfortable: float = 0.88  # share of an arm's length at which a low target counts as reached
    miss: float = 0.04  # share of that length that costs as much as a whole squat
    blend: float = 0.05  # postures that cost this much more than the best still count


_SETTINGS = SquatSettings()
_DEPTHS, _LEANS, _FLEXIONS = 34, 57, 50


class Squat:
    """Tables over depth and lean, for standing and for walks at several speeds.

    Attributes:
        waist: (3, 2) the least and most roll, pitch and yaw of the torso on the pelvis.
        waist_motion: (3, joints) the joints' motion for 1 rad of each.
        leg_motion: (3, joints) that for 1 rad of the shins', the thighs' and the pelvis's pitch.
        arm_motion: (joints,) that which swings the arms forward by 1 rad.
        stepping_lean: The most pitch that it can hold on one leg.
    """

    def __init__(self, biped: Biped) -> None:
        self._biped, stance = biped, Kinematics(biped.robot)
        self._depths = np.linspace(0, _SETTINGS.deepest * biped.hip_height, _DEPTHS)
        self._leans = np.linspace(0, _SETTINGS.most_lean, _LEANS)
        self._speeds = np.array([0, *_SETTINGS.speeds]) * biped.com_height * biped.frequency
        self._measure_waist(stance)
        self._measure_legs(stance)
        self.stepping_lean = self._lean_on_one_hip()
        self._tabulate()
        self.arm_motion = biped.arm_swing.sum(axis=0) * (biped.arms[0].length if biped.arms else 0)

    def deepest(self, speed: float) -> float:
        """The most crouch, in m, at a speed in m/s. Zero is a stand."""
        if not speed:
            return self._deepest[0]
        return float(np.interp(speed, self._speeds[1:], self._deepest[1:], right=0.0))

    def least_lean(self, crouch: float, speed: float) -> float:
        leans = [np.interp(crouch, self._depths, each) for each in self._least]
        return float(np.interp(speed, self._speeds[1:], leans[1:]) if speed else leans[0])

    def tipped(self, lean: float) -> float:
        """How far the origin of the pelvis's body sinks as that pitches about the hips."""
        return (self._pelvis * (1 - complex(math.cos(lean), -math.sin(lean)))).imag

    def pitches(self, crouch: float, lean: float) -> tuple[float, float]:
        """Of the shins and of the thighs from the stance's, standing."""
        shin, thigh = (self._between(each, crouch, lean) for each in (self._shin, self._thigh))
        return shin, thigh

    def hip_room(self, crouch: float, lean: float, stepping: bool) -> tuple[float, float, float]:
        """The least and the most that the pelvis can then pitch, and the most for the torso."""
        thigh = self._between(self._thigh, crouch, lean)
        swung = thigh - stepping * _SETTINGS.swing_margin
        return thigh - self._hip[1], max(swung - self._hip[0], 0.0), max(swung - self._fold, 0.0)

    def stoop(
        self, points: list[tuple[int, complex, float, float]], least: float
    ) -> tuple[float, float]:
        """The easiest crouch, of at least `least`, and lean that bring low points within reach.

        Each is a hand's index, a place in the heading's axes from between the feet, a height,
        and the share by which it counts.
        """
        cost, need = self._effort + np.where(self._depths < least - self._depths[1], 1e6, 0), 0.0
        for index, place, z, low in points:
            arm, (across, shoulders) = self._biped.arms[index], self._shoulders[index]
            distance = np.hypot(abs(shoulders - complex(place.real, z)), place.imag - across)
            beyond = np.maximum(distance / arm.length - _SETTINGS.comfortable, 0)
            near = smoothstep(2 - 2 * beyond[self._standing].min())
            cost = cost + low * near * (beyond / _SETTINGS.miss) ** 2
            need = max(need, low * near * smoothstep(beyond[0, 0] / (4 * _SETTINGS.miss)))
        share = np.exp((cost.min() - cost) / _SETTINGS.blend)
        share *= need / share.sum()
        return float(share.sum(axis=0) @ self._depths), float(share.sum(axis=1) @ self._leans)

    def _between(self, table: Array, crouch: float, lean: float) -> float:
        row, down = divmod(min(max(lean / self._leans.item(1), 0), _LEANS - 1.001), 1)
        column, along = divmod(min(max(crouch / self._depths.item(1), 0), _DEPTHS - 1.001), 1)
        (a, b), (c, d) = table[int(row) : int(row) + 2, int(column) : int(column) + 2].tolist()
        return (1 - down) * (a + along * (b - a)) + down * (c + along * (d - c))

    def _room(self, stance: Kinematics, joint: str, way: float) -> Array:
        """(2,) how far a joint can turn from the stance, where `way` is its positive sense."""
        found = stance.model.joint(joint)
        ends = found.range if found.limited[0] else np.array([-math.pi, math.pi])
        room = np.sort(way * (ends - stance.data.joint(joint).qpos[0]))
        return np.sign(room) * np.maximum(np.abs(room) - _SETTINGS.margin, 0)

    def _spins(self, stance: Kinematics, frame: FrameLike) -> Array:
        """(3, nv) how each joint turns a frame on the pelvis."""
        return stance.jacobian(frame)[3:] - stance.jacobian(self._biped.pelvis)[3:]

    def _measure_waist(self, stance: Kinematics) -> None:
        robot, spins = self._biped.robot, self._spins(stance, self._biped.torso)
        self.waist, self.waist_motion = np.zeros((3, 2)), np.zeros((3, len(robot.joint_names)))
        self._waist_point = self._biped.limbs.hip_positions[0]
        for name in waist_joints(robot, self._biped.pelvis):
            spin = spins[:, stance.model.joint(name).dofadr[0]]
            axis = int(np.abs(spin).argmax())
            if abs(spin[axis]) > 0.9 and not self.waist_motion[axis].any():
                self.waist[axis] = self._room(stance, name, np.sign(spin[axis]))
                self.waist_motion[axis, robot.joint_names.index(name)] = np.sign(spin[axis])
                if axis == 1:
                    self._waist_point = stance.data.joint(name).xanchor.copy()

    def _measure_legs(self, stance: Kinematics) -> None:
        """The ranges are of the pitch of each link on the one above it."""
        biped, model, data = self._biped, stance.model, stance.data
        robot, limbs = biped.robot, biped.limbs
        self.leg_motion = np.zeros((3, len(robot.joint_names)))
        for foot, hip, knees, ankle in zip(
            robot.feet, limbs.hips, limbs.knees, limbs.ankles, strict=True
        ):
            pitch, rooms = self._spins(stance, foot)[1], np.zeros((3, 2))
            joints: list[Any] = [(0, hip, (0, 1, -1)), (2, ankle, (-1, 0, 0))]
            joints += [(1, knee, np.divide((1, -1, 0), len(knees))) for knee in knees]
            for part, name, motion in joints:
                if name is None:
                    rooms[part] = -math.pi, math.pi
                    continue
                way = math.copysign(1, pitch[model.joint(name).dofadr[0]])
                rooms[part] += self._room(stance, name, way)
                if name in robot.joint_names:
                    self.leg_motion[:, robot.joint_names.index(name)] = way * np.array(motion)
        self._hip, self._knee, self._ankle = rooms
        self._hip[0] = self._free_flexion(self._hip[0])
        self._fold = self._hip[0] - self.waist[1, 1]  # the least pitch of a thigh on the torso
        sole = stance.position(robot.feet[0])
        self._origin = complex(sole[0], sole[2])
        hip, knee, ankle = limbs.hips[0], limbs.knees[0], limbs.ankles[0]
        self._points = [
            self._flat(data.joint(ankle).xanchor if ankle else sole),
            self._flat(np.mean([data.joint(each).xanchor for each in knee], axis=0)),
            self._flat(limbs.hip_positions[0]),
        ]
        self._pelvis = self._flat(data.body(limbs.pelvis).xpos) - self._points[2]
        link = np.full(model.nbody, 3)  # 0 the feet, 1 the shins, 2 the thighs, 3 the rest
        for part, names in ((2, limbs.hips), (1, [k[-1] for k in limbs.knees]), (0, limbs.ankles)):
            for name in filter(None, names):
                link[_below(model, int(model.joint(name).bodyid[0]))] = part
        shares = model.body_mass / biped.mass
        centres = data.xipos[:, 0] + 1j * data.xipos[:, 2] - self._origin
        self._shares = [shares[link == part].sum() for part in range(4)]
        self._moments = [(shares * centres)[link == part].sum() for part in range(4)]
        self._shoulders: list[Any] = [stance.position(arm.shoulder) for arm in biped.arms]
        driven = [robot.joint_names.index(name) for name in knee if name in robot.joint_names]
        self._knee_torque = _SETTINGS.torque_used * robot.torque_limits[driven].min(initial=np.inf)

    def _lean_on_one_hip(self) -> float:
        biped, robot, hip = self._biped, self._biped.robot, self._biped.limbs.hips[0]
        if hip not in robot.joint_names:
            return _SETTINGS.stepping_lean
        torque = _SETTINGS.hip_used * robot.torque_limits[robot.joint_names.index(hip)]
        moment = biped.weight * abs(self._moments[3] - self._shares[3] * self._points[2])
        return min(math.asin(torque / moment if torque < moment else 1.0), _SETTINGS.stepping_lean)

    def _free_flexion(self, most: float) -> float:
        """As much of a hip's flexion, which is negative, as keeps the leg off the bowed trunk."""
        biped, model = self._biped, self._biped.robot.model
        data, hip = mujoco.MjData(model), model.joint(biped.limbs.hips[0])
        leg = np.isin(model.geom_bodyid, _below(model, int(hip.bodyid[0])))
        trunk = [model.body(name).weldid[0] for name in (biped.limbs.pelvis, biped.robot.torso)]
        other = np.isin(model.body_weldid[model.geom_bodyid], trunk)
        bowed = biped.posture + self.waist[1, 1] * self.waist_motion[1]
        data.qpos[:] = biped.robot.stance
        for angle in np.linspace(0, most, _FLEXIONS):
            data.qpos[biped.places] = bowed + angle * (self.leg_motion[1] + self.leg_motion[0])
            mujoco.mj_kinematics(model, data)
            mujoco.mj_collision(model, data)
            pairs = data.contact.geom
            if angle and (leg[pairs] & other[pairs[:, ::-1]]).any():
                return min(angle - most / (_FLEXIONS - 1) + 2 * _SETTINGS.margin, 0.0)
        return most

    def _flat(self, point: Array) -> complex:
        return complex(point[0], point[2]) - self._origin

    def _tabulate(self) -> None:
        """The arrays are (speeds, leans, depths)."""
        biped, (ankle, knee, hip) = self._biped, self._points
        shin, thigh, walking = knee - ankle, hip - knee, (self._speeds > 0)[:, None, None]
        speeds = self._speeds[:, None, None] / (biped.com_height * biped.frequency)
        ahead = walking * (_SETTINGS.stepping + _SETTINGS.striding * speeds) * biped.leg
        wanted, leans = sum(self._moments).real + ahead, self._leans[:, None]
        bend = math.copysign(1, (thigh / shin).imag)
        hips = hip - 1j * self._depths + np.zeros((len(speeds), _LEANS, 1))
        for _ in range(6):
            leg = hips - ankle
            cosine = (abs(shin) ** 2 + abs(leg) ** 2 - abs(thigh) ** 2) / (2 * abs(shin * leg))
            knees = ankle + abs(shin) * leg / abs(leg) * np.exp(
                -1j * bend * np.arccos(cosine.clip(-1, 1))
            )
            turns = (knees - ankle) / shin, (hips - knees) / thigh, np.exp(-1j * leans)
            links = zip((ankle, knee, hip), (ankle, knees, hips), turns, strict=True)
            com = self._moments[0] + sum(
                share * now + turn * (moment - share * before)
                for share, moment, (before, now, turn) in zip(
                    self._shares[1:], self._moments[1:], links, strict=True
                )
            )
            hips = hips + (wanted - com.real) / (1 - self._shares[0] - self._shares[1])
        shins, thighs = -np.angle(turns[0]), -np.angle(turns[1])
        load = biped.weight * np.where(walking, 1.0, 0.5) * np.abs(knees.real - wanted)
        spare = np.clip(self._ankle[0] + walking * _SETTINGS.heel_margin, None, -shins[:, :1, :1])
        able = (spare <= -shins) & (-shins <= self._ankle[1]) & _within(shins - thighs, self._knee)
        able &= thighs - leans >= self._fold + walking * _SETTINGS.swing_margin
        able &= ~walking | (leans <= self.stepping_lean)
        able &= (load <= np.maximum(self._knee_torque, load[:, :1, :1])) & (cosine > -1)
        able[:, 0, 0] = True
        least = np.where(able.any(axis=1), self._leans[able.argmax(axis=1)], np.inf)
        most = _SETTINGS.forced_lean
        allowed = (least <= most) & ~(
            walking[:, 0] & (self._depths > _SETTINGS.walking_depth * biped.leg)
        )
        counts = np.cumprod(allowed, axis=1).sum(axis=1)
        self._deepest: list[float] = self._depths[counts - 1].tolist()
        self._least = np.maximum.accumulate(np.minimum(least, most), axis=1)
        self._shin, self._thigh = shins[0], thighs[0]
        self._standing = able[0] & (self._depths <= self._deepest[0])
        effort = (self._depths / self._depths[-1]) ** 2 + (leans / self._leans[-1]) ** 2
        self._effort = np.where(self._standing, effort, np.inf)
        pelvis = np.exp(-1j * np.minimum(leans, thighs[0] - self._hip[0]))
        waist = self._flat(self._waist_point)
        waists = hips[0] - _SETTINGS.arms_out * biped.leg + pelvis * (waist - hip)
        self._shoulders = [
            (point[1], waists + turns[2] * (self._flat(point) - waist)) for point in self._shoulders
        ]


@functools.lru_cache(maxsize=8)
def squat_of(biped: Biped) -> Squat:
    return Squat(biped)


def _within(values: Array, ends: Array) -> Array:
    return (ends[0] <= values) & (values <= ends[1])


def _below(model: mujoco.MjModel, root: int) -> list[int]:
    """A body and all that hangs on it."""
    found = [root]
    for body in range(root + 1, model.nbody):
        if model.body_parentid[body] in found:
            found.append(body)
    return found
