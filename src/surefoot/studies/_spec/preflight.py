"""Checks of a study that need its robot. They build what trials build, and run nothing."""

import inspect
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from surefoot._arguments import number, unknown_name
from surefoot.errors import InputError
from surefoot.policies import Policy
from surefoot.robot import Robot, naming
from surefoot.studies._run.script import method_of, orders_of
from surefoot.studies._run.setup import simulation_of
from surefoot.studies._run.start import start_qpos
from surefoot.studies._spec.conditions import Conditions, conditions_of
from surefoot.studies._spec.controllers import (
    BUILT_IN,
    import_factory,
    make_controller,
    policy_factory,
    split_name,
)
from surefoot.studies._spec.declarations import Contender
from surefoot.studies._spec.plan import Plan

_WALKER_PHASES = ("standing", "weight_transfer", "leg_bending", "leg_stretching", "foot_contact")


class Idle:
    """Stands in for a controller where a simulation is built only to be looked at."""

    def __init__(self, dt: float) -> None:
        self.dt = dt

    def step(self, state: Any) -> np.ndarray:
        raise NotImplementedError


def preflight(plan: Plan, robot: Robot, policies: Mapping[str, Path]) -> None:
    if not robot.floating or not robot.feet:
        raise InputError(f"a study needs a robot that stands on feet, and {robot.name} does not")
    _check_bodies(plan, robot)
    last_call = max((call.at for call in plan.declared.call), default=0.0)
    if last_call >= min(plan.values("seconds")):
        raise InputError(f"call.at must be below seconds, not {last_call:g}")
    built_in = {
        each.label: _OrderCheck(each, robot, plan, policies.get(each.use))
        for each in plan.declared.controller
        if each.use in (*BUILT_IN, *policies)
    }
    for change in plan.variations():
        conditions = conditions_of(plan.tables, change)
        start_qpos(robot, conditions.start)
        for label, understudy in built_in.items():
            with naming(f"controller {label!r}"):
                understudy.check(conditions)
    baseline = conditions_of(plan.tables, {})
    simulation_of(robot, Idle(baseline.timing.timestep), baseline, plan.declared.outcomes, 0)


def _check_bodies(plan: Plan, robot: Robot) -> None:
    bodies = [robot.model.body(index).name for index in range(1, robot.model.nbody)]
    for key, names in (
        ("push.body", filter(None, plan.values("push.body"))),
        ("plant.link_mass", plan.tables["plant"]["link_mass"]),
        ("outcomes.may_touch", plan.declared.outcomes.may_touch),
    ):
        for name in (name for name in names if name not in bodies):
            raise unknown_name(f"body in {key}", name, bodies)


class _OrderCheck:
    """A built-in controller or a policy, made once to see whether it takes the study's orders."""

    def __init__(self, contender: Contender, robot: Robot, plan: Plan, policy: Path | None) -> None:
        self._use, self._calls = contender.use, plan.declared.call
        factory = policy_factory(policy) if policy else import_factory(*split_name(contender.use))
        dt, self._options = plan.tables["timing"]["dt"], contender.options
        with naming(f"controller {contender.label!r}"):
            self._controller = make_controller(factory, robot, contender.options, dt=dt, seed=0)
            for call in self._calls:
                method = method_of(self._controller, call.method)
                try:
                    inspect.signature(method).bind(**call.arguments)
                except TypeError as error:
                    raise InputError(f"call.arguments of {call.method}: {error}") from None
                method(**call.arguments)

    def check(self, conditions: Conditions) -> None:
        for order in orders_of(conditions, ()):
            method_of(self._controller, order.method)
        if conditions.command.height_map:
            method_of(self._controller, "set_height_map")
        push, timing = conditions.push, conditions.timing
        if isinstance(self._controller, Policy):
            if push and push.by_gait:
                raise InputError("a policy does not tell its phase: time the push by push.start")
            number("timing.dt", timing.dt or 0, at_most=self._controller.period)
            if conditions.actuators.servo is False and self._options.get("output") != "torque":
                raise InputError('without servos, a policy needs options = { output = "torque" }')
        if push and push.stance and self._use == "balancer":
            raise InputError("push.stance needs a controller that walks")
        phases = _WALKER_PHASES + (("bounce", "flight") if self._use == "humanoid" else ())
        if push and self._use != "balancer" and push.phase not in (None, *phases):
            raise unknown_name("push.phase", push.phase, phases)
        steps = self._controller.dt / timing.timestep
        if timing.dt is None and abs(steps - round(steps)) > 1e-6 * steps:
            raise InputError(
                f"timing.timestep must divide its tick of {self._controller.dt:g} s. "
                "Change that, or set timing.dt"
            )
