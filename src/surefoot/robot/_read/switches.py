"""What a file's option flags switch off, written into its parts, since its options are replaced."""

import mujoco

from surefoot.robot._findings import Findings

_Off = mujoco.mjtDisableBit


def apply_switches(spec: mujoco.MjSpec, findings: Findings) -> None:
    flags, parts = spec.option.disableflags, (*spec.joints, *spec.tendons)

    def off(what: str, *bits: mujoco.mjtDisableBit, kept: bool = True) -> bool:
        if switched := any(flags & bit for bit in bits):
            outcome = (
                "so the robot has none" if kept else "which a robot on a floor needs: they act"
            )
            message = f"the file's flags switch off {what}, {outcome}."
            findings.add("warning", "switched-off", what, message)
        return switched

    if off("springs", _Off.mjDSBL_SPRING):
        for part in parts:
            part.stiffness[:] = 0
    if off("dampers", _Off.mjDSBL_DAMPER):
        for part in parts:
            part.damping[:] = 0
    if off("dry friction", _Off.mjDSBL_FRICTIONLOSS, _Off.mjDSBL_CONSTRAINT):
        for part in parts:
            part.frictionloss = 0
    if off("ranges", _Off.mjDSBL_LIMIT, _Off.mjDSBL_CONSTRAINT):
        for part in parts:
            part.limited = mujoco.mjtLimited.mjLIMITED_FALSE
    if off("equalities", _Off.mjDSBL_EQUALITY, _Off.mjDSBL_CONSTRAINT):
        for equality in spec.equalities:
            equality.active = False
    off("contacts", _Off.mjDSBL_CONTACT, _Off.mjDSBL_CONSTRAINT, kept=False)
