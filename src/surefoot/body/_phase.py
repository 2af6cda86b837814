"""The phase that a controller is in, for whoever asks on every tick."""


def phase_of(controller: object) -> object:
    """`controller.status.phase`, or `None` where there is none."""
    return getattr(getattr(controller, "status", None), "phase", None)
