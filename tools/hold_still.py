"""Checks that a change has left the behaviours' torques as they were.

    python tools/hold_still.py record FOLDER ROBOT...     # before the change
    python tools/hold_still.py compare FOLDER ROBOT...    # after it

`record` runs each behaviour in the simulator, and keeps its states and torques. `compare` feeds
those states to the code as it is now, and prints the largest change in torque, as a share of the
largest torque. It uses only released names, so it runs on any release.
"""

import argparse
import functools
import pickle
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import surefoot as sf
from surefoot import sim
from surefoot.balance import STABILISERS
from surefoot.control import Kinematics
from surefoot.demos import lift
from surefoot.manipulation import Carrier, ObjectMotion, Payload
from surefoot.walking import Foothold, FootstepWalker, Navigator

# A controller, its orders by time, the seconds to run, and the simulation's options.
Case = tuple[Any, dict[float, Callable[[], object]], float, dict[str, Any]]


def _push(robot: sf.Robot, x: float, y: float, start: float) -> dict[str, Any]:
    return {"pushes": [sim.Push((x * robot.mass, y * robot.mass), start=start)]}


def _near_hand(robot: sf.Robot, *offset: float) -> np.ndarray:
    return Kinematics(robot).position(robot.hands[0]) + offset


def walker(robot: sf.Robot, **options: Any) -> Case:
    body = sf.Walker(robot, **options)
    orders = {0.2: lambda: body.set_velocity(forward=0.4, turn=0.2), 3.0: body.set_velocity}
    return body, orders, 5.0, {} if options else _push(robot, 0.3, 0.2, 1.5)


def reaching_walker(robot: sf.Robot) -> Case:
    body, target = sf.Walker(robot), _near_hand(robot, 0.2, 0, 0.2)
    orders = {0.1: lambda: body.reach(left=target), 1.0: lambda: body.set_gait(speed=1)}
    return body, orders, 2.5, {}


def stairs(robot: sf.Robot) -> Case:
    body, ground = sf.Walker(robot), sim.Stairs(0.1, start=0.3)
    body.set_height_map(ground.height)
    return body, {0.0: lambda: body.set_velocity(forward=0.3)}, 4.0, {"terrain": ground}


def navigator(robot: sf.Robot) -> Case:
    body = Navigator(sf.Walker(robot))
    return body, {0.1: lambda: body.go_to(0.6, 0.3, heading=0.5)}, 3.0, {}


def balancer(robot: sf.Robot, **options: Any) -> Case:
    body, target = sf.Balancer(robot, **options), _near_hand(robot, 0.3, 0, 0.1)
    return body, {0.6: lambda: body.reach(left=target)}, 1.2, _push(robot, 0.2, 0.1, 0.1)


def recovery(robot: sf.Robot) -> Case:
    return sf.Balancer(robot), {}, 2.0, _push(robot, 0.36, 0, 0.1)


def one_leg(robot: sf.Robot) -> Case:
    body = sf.Balancer(robot, synergies=["hip"], accommodate_impacts=True)
    orders = {0.5: lambda: body.stand_on("left"), 3.0: lambda: body.stand_on("both")}
    return body, orders, 5.0, _push(robot, 0.1, 0, 0.1)


def footsteps(robot: sf.Robot, landing: str) -> Case:
    body, feet = FootstepWalker(robot, landing=landing), Kinematics(robot)
    steps = [
        Foothold(
            ("left", "right")[i % 2], np.add(feet.position(robot.feet[i % 2]), (0.1 * i, 0, 0))
        )
        for i in range(1, 4)
    ]
    return body, {0.1: lambda: body.walk(steps)}, 3.5, {}


def carrier(robot: sf.Robot) -> Case:
    start, size, grips = lift.lay_out(robot)
    body = Carrier(robot, Payload.box(lift.MASS, size), grips, squeeze=40)
    scenery = functools.partial(lift.add_box, robot=robot)
    return body, {0.0: lambda: body.pick_up(ObjectMotion(start))}, 2.5, {"scenery": scenery}


def motion(robot: sf.Robot) -> Case:
    raised = robot.stance.copy()
    raised[robot.model.joint(robot.hands[0].joints[0]).qposadr[0]] -= 0.4
    return sim.MotionPlayer(sim.Motion(robot, [0.1, 1.0], [robot.stance, raised])), {}, 1.2, {}


CASES: dict[str, Callable[[sf.Robot], Case]] = {
    **{case.__name__: case for case in (walker, reaching_walker, stairs, navigator)},
    "cascade": functools.partial(walker, back_end="cascade"),
    **{case.__name__: case for case in (recovery, one_leg, carrier, motion)},
    **{name: functools.partial(balancer, stabiliser=name) for name in STABILISERS},
    "distributor": functools.partial(balancer, distributor="dcm-inverse"),
    **{
        f"footsteps-{landing}": functools.partial(footsteps, landing=landing)
        for landing in ("given", "capture", "timed")
    },
}


class Ordered:
    """Gives a controller its orders, and keeps its states and torques."""

    def __init__(self, controller: Any, orders: dict[float, Callable[[], object]]) -> None:
        self._controller, self._orders = controller, sorted(orders.items())
        self.states: list[tuple] = []
        self.torques: list[np.ndarray] = []

    def step(self, state: sf.State) -> sf.Command:
        while self._orders and self._orders[0][0] <= state.time:
            self._orders.pop(0)[1]()
        command = self._controller.step(state)
        arrays = state.qpos, state.qvel, state.foot_wrenches
        self.states.append((state.time, *map(np.array, arrays)))
        self.torques.append(command.torque.copy())
        return command


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("action", choices=["record", "compare"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("robots", nargs="+")
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("ignore")
    for robot in map(sf.robot.resolve, given.robots):
        for name in given.only:
            file = given.folder / f"{robot.name}-{name}.pickle"
            controller, orders, seconds, options = CASES[name](robot)
            run = Ordered(controller, orders)
            if given.action == "record":
                sim.Simulation(robot, run, **options).run(seconds)
                file.write_bytes(pickle.dumps((run.states, run.torques)))
                continue
            states, torques = pickle.loads(file.read_bytes())
            for state in states:
                run.step(sf.State(*state))
            change = np.abs(np.subtract(run.torques, torques)).max(axis=1) / np.abs(torques).max()
            since = f" from {states[np.argmax(change > 1e-4)][0]:.3f} s" * bool(change.max() > 1e-4)
            print(f"{robot.name:<20}{name:<20}{change.max():.1e}{since}")


if __name__ == "__main__":
    main()
