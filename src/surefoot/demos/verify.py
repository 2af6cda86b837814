"""Integrators and the push limit against the pendulum's closed form."""

import tempfile

import numpy as np

import surefoot as sf
from surefoot import studies
from surefoot.demos import Result, Verdict
from surefoot.studies import SIMULATORS, Convergence, Pendulum, convergence
from surefoot.views import COLORS, Page, compass

START, HORIZON = (0.02, 0.1), 1.0  # m and m/s from the ZMP; s
STEPS = (0.02, 0.01, 0.005, 0.002, 0.001)  # s
WAYS = {"forward": 0, "left": 90, "back": 180, "right": 270}
DURATION = 0.1  # s, of the push
ORDER_TOLERANCE = 0.1
PLAUSIBLE = (0.6, 1.6)  # measured over predicted: beyond this, the model or the controller is off


def run(robot: sf.Robot | None = None) -> Result:
    robot = robot or sf.Robot.builtin()
    pendulum = Pendulum.of(robot)
    page = Page(
        "Verification against the linear inverted pendulum",
        summary=f"{robot.name} as one mass of {pendulum.mass:.1f} kg at a height of "
        f"{pendulum.com[2]:.2f} m, so w = {pendulum.frequency:.2f} /s.",
        tags=["evidence: analytical verification", "evidence: simulation", "true state"],
    )
    found = convergence(START, pendulum.frequency, HORIZON, STEPS)
    show_integrators(page, found)
    limits = push_limits(robot, pendulum)
    ratios = show_limits(page, pendulum, limits)
    verdict = Verdict(
        "Each integrator converges at its order, and the full robot's push limit is near the "
        "pendulum's."
    )
    for name, each in found.items():
        off = np.abs(each.orders - each.expected)
        verdict.at_most(f"{name}: its order, off {each.expected}", off, ORDER_TOLERANCE)
    verdict.at_least("Least push limit, over the pendulum's", ratios, PLAUSIBLE[0])
    verdict.at_most("Greatest push limit, over the pendulum's", ratios, PLAUSIBLE[1])
    figures = {
        "observed_order": {name: float(each.orders[0]) for name, each in found.items()},
        "simulator_error_at_1_ms_m": float(found[SIMULATORS].errors[-1, 0]),
        "measured_limit_ns": {way: limit.survived for way, limit in limits.items()},
        "predicted_limit_ns": {
            way: pendulum.push_limit(np.radians(angle)) for way, angle in WAYS.items()
        },
    }
    return Result(page, figures, verdict=verdict)


def show_integrators(page: Page, found: dict[str, Convergence]) -> None:
    page.heading("Integrators")
    page.text(
        "With a constant ZMP p, ẍ = w²(x − p) has the solution x = p + (x₀ − p) cosh wt + "
        f"(ẋ₀/w) sinh wt. Each integrator starts {START[0]} m from p at {START[1]} m/s, and its "
        f"error is the largest over {HORIZON:g} s. The pendulum is unstable, and so magnifies "
        f"errors. Surefoot's simulations use {SIMULATORS} at 1 ms."
    )
    caption = "Without damping, MuJoCo's Euler and implicitfast are the same method."
    with page.plot(caption, columns=2, height=3.6) as panels:
        for column, title in enumerate(("Error in position (m)", "Error in velocity (m/s)")):
            for (name, each), marker in zip(found.items(), "os+D^", strict=True):
                steps = 1000 * np.array(STEPS)
                panels[column].loglog(steps, each.errors[:, column], marker=marker, label=name)
            panels[column].set(title=title, xlabel="Step (ms)", xticks=1000 * np.array(STEPS))
        handles = panels[0].get_legend_handles_labels()
        panels[0].figure.legend(*handles, loc="outside lower center", ncols=5)
    header = ["Integrator", "Order in theory", "Observed, position", "Observed, velocity"]
    rows = [
        [name, c.expected, *(f"{n:.2f}" for n in c.orders), *(f"{e:.1e}" for e in c.errors[-1])]
        for name, c in found.items()
    ]
    page.table([*header, "Error at 1 ms (m)", "Error at 1 ms (m/s)"], rows)


def push_limits(robot: sf.Robot, pendulum: Pendulum) -> dict[str, studies.Limit]:
    """The full robot's, on feet that do not move, by bisection in each direction."""
    greatest = max(pendulum.push_limit(np.radians(angle)) for angle in WAYS.values())
    definition = {
        "controller": "balancer",
        "seconds": round(0.2 + 9 / pendulum.frequency, 1),
        "traces": "none",
        "start": {"jitter": 0},
        "push": {"start": 0.2, "duration": DURATION, "direction_deg": list(WAYS.values())},
        "search": {"high": float(f"{2.2 * greatest:.2g}"), "steps": 7},
        "outcomes": {"success": ["recovered"], "hold": 0.2},
    }
    with tempfile.TemporaryDirectory() as folder:
        limits = studies.run(studies.Study(definition, robot=robot), folder).limits()
    return dict(zip(WAYS, limits, strict=True))


def show_limits(page: Page, pendulum: Pendulum, limits: dict[str, studies.Limit]) -> list[float]:
    page.heading("The push limit")
    page.text(
        "An impulse J moves the capture point ξ = x + ẋ/w by J/(m w). Holding the ZMP at ξ brings "
        "the mass to rest there, so the pendulum survives up to m w d, where d is the way to the "
        f"edge of the support. A force that lasts T = {DURATION:g} s may be greater by "
        "wT/(1 − exp(−wT)), if the ZMP moves to the edge the moment that it begins."
    )
    page.note(
        "The prediction assumes a constant height, no change of angular momentum, a push at the "
        "centre of mass and no limit on torque or friction. It is not a safety margin. The full "
        "robot is pushed at its torso, keeps its ZMP inside the edge, and also swings its trunk "
        "and arms, so it can fall short of the prediction or pass it."
    )
    around, angles = np.linspace(0, 2 * np.pi, 361), np.radians(list(WAYS.values()))
    measured = np.array([limit.survived or 0.0 for limit in limits.values()])
    with page.plot(height=4.8, width=7, subplot_kw={"projection": "polar"}) as axes:
        for duration, style, label in ((0, "-", "a blow"), (DURATION, "--", f"{DURATION:g} s")):
            curve = [pendulum.push_limit(angle, duration) for angle in around]
            axes.plot(around, curve, style, color=COLORS["grey"], label=f"pendulum, {label}")
        axes.plot(angles, measured, "o", color=COLORS["blue"], label="full robot")
        compass(axes, max(*curve, *measured))
        axes.figure.legend(loc="outside lower center", ncols=3)
    predicted = [pendulum.push_limit(angle) for angle in angles]
    header = ["Push", "d (m)", "m w d (N s)", f"Over {DURATION:g} s (N s)"]
    header += ["Survived (N s)", "Not survived (N s)", "Survived / m w d"]
    rows = []
    for (way, limit), angle, blow in zip(limits.items(), angles, predicted, strict=True):
        theory = pendulum.reach(angle), blow, pendulum.push_limit(angle, DURATION)
        rows.append([way, *theory, limit.survived, limit.failed, (limit.survived or 0) / blow])
    caption = "Balancer, with its defaults. Survived: it came to rest, with no foot moved 2 cm."
    page.table(header, rows, caption=caption)
    return list(measured / predicted)
