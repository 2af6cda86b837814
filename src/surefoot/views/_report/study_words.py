"""The sentences of a study's report: what was done, and what it does and does not show."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from surefoot.studies import Summary, written
from surefoot.views._report.study_plots import DIRECTION, short

_TIMING = ("sensors.delay", "actuators.delay", "timing.")
_PARAMETERS = (
    "plant.",
    "actuators.",
    "ground.friction",
    "ground.contact",
    "ground.stiffness",
    "ground.damping",
)

MATCHED = (
    "Over the same n trials for every controller: those in which all of them succeeded, leaving "
    "out any that never did. The interval is Student's."
)
CAPTURE_POINT = (
    "The traces' capture point is ξ = c + ċ √(z/g), from the true CoM c and its height z above the "
    "lowest sole. A linear inverted pendulum comes to rest if its CoP is held there. That assumes "
    "a constant height, no change of angular momentum, level ground, no further push, and no limit "
    "on torque or friction. It is not a safety margin: a robot can fall with ξ between its feet, "
    "and can step or swing its trunk to recover from beyond them. It means little in flight, or "
    "late in a fall."
)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _set(summary: Summary, key: str) -> bool:
    return any(summary.plan.values(key))


def abstract(summary: Summary) -> str:
    plan, robot = summary.plan, summary.results.manifest["robot"]
    parts = [_count(plan.conditions, "condition"), _count(plan.declared.repeats, "repeat")]
    parts += [_count(len(plan.labels), "controller")] if len(plan.labels) > 1 else []
    parts += [f"{_count(plan.steps, 'step')} of a search"] if plan.declared.search else []
    seconds = " or ".join(map(written, plan.values("seconds")))
    return (
        f"{_count(plan.size, 'trial')} of {seconds} s on the robot {robot['name']} "
        f"({robot['mass']:.1f} kg): {' × '.join(parts)}."
    )


def tags(summary: Summary) -> list[str]:
    plan = summary.plan
    timing = [key for key in plan.factors if key.startswith(_TIMING)]
    walks = any(_set(summary, f"command.{way}") for way in ("forward", "left", "turn"))
    kinds = {
        "standing": not (walks or plan.tables["push"] or plan.tables["transition"]),
        "walking": walks,
        "disturbance": plan.tables["push"],
        "parameter sensitivity": any(
            k.startswith(_PARAMETERS) for k in plan.factors.keys() - timing
        ),
        "timing sensitivity": timing,
        "contact transition": plan.tables["transition"],
    }
    states = [
        "estimated state" if each else "true state" for each in plan.values("sensors.estimated")
    ]
    return ["evidence: simulation", *states, *(name for name, holds in kinds.items() if holds)]


def headlines(summary: Summary) -> dict[str, object]:
    facts: dict[str, object] = {"Trials": f"{summary.plan.size:,}"}
    for label, own in summary.by_controller():
        found = summary.matched_limit[own & ~np.isnan(summary.matched_limit)]
        if len(found):
            facts[f"{label}: largest push, median of {len(found):,}"] = (
                f"{np.median(found):.3g} N s"
            )
        else:
            facts[f"{label}: successes"] = (
                f"{(summary.success & own).sum():,} of {(summary.ran & own).sum():,}"
                + " run" * (not summary.ran[own].all())
            )
    if waiting := int((~summary.ran).sum()):
        facts["Not run yet"] = f"{waiting:,}"
    facts["Fell"] = f"{summary.having('fell').sum():,}"
    broken = ("diverged", "invalid_command", "crashed", "timed_out")
    facts["Crashed, diverged or timed out"] = f"{sum(summary.having(n).sum() for n in broken):,}"
    return facts


def _random_parts(summary: Summary) -> list[str]:
    parts = {
        "the starting velocity": _set(summary, "start.jitter"),
        "the links' masses": _set(summary, "plant.scatter"),
        "the sensors' noise": _set(summary, "sensors.estimated"),
        "the missed ticks": _set(summary, "timing.missed_ticks"),
        "the bumps": "bumps" in summary.plan.values("ground.terrain"),
    }
    return [name for name, random in parts.items() if random]


def cautions(summary: Summary) -> Iterator[tuple[str, str]]:
    """Notes for the top of the page, each with its tone."""
    varied = _random_parts(summary)
    repeats = f" Seeds choose {', '.join(varied)}, and nothing else of the plant." if varied else ""
    yield "info", (
        "This is evidence from simulation in MuJoCo, not from a physical robot. It holds for "
        "this model, these conditions and this horizon. Only the plant varies: each controller "
        f"keeps the nominal model.{repeats}"
    )  # fmt: skip
    if not varied and summary.plan.declared.repeats > 1:
        yield "warning", (
            "Nothing in the plant depends on the seed. Unless the controller does, repeats are "
            "copies of one trial, and the intervals are too narrow."
        )  # fmt: skip
    if unfinished := int(summary.having("unfinished").sum()):
        yield "warning", (
            f"The study is unfinished: {_count(unfinished, 'trial')} did not run. They are "
            "marked apart, and are in no interval or pair."
        )  # fmt: skip
    if older := summary.results.manifest.get("trials_of_format_1"):
        yield "warning", (
            f"{_count(older, 'trial')} ran under a Surefoot that hashed less of the model and the "
            "controllers. The further hashes below were taken when the study was resumed."
        )  # fmt: skip
    if len(summary.results.manifest["environments"]) > 1:
        yield "warning", "Its trials ran under different versions, which are listed below."


def intervals(summary: Summary) -> str:
    success = ", ".join(summary.plan.declared.outcomes.success) or "nothing"
    text = (
        f"Success is: {success}. Every declared trial is in the denominator; outcomes that are "
        "not listed did not occur. The intervals are Wilson's, for this mix of conditions."
    )
    if summary.limits:
        text += (
            " A search chooses pushes near the limit, each from the one before, so these shares "
            "only account for its trials: its result is the envelope."
        )
    return text


def pairing(summary: Summary) -> str:
    method = (
        "The interval is Student's, over the paired searches."
        if summary.limits
        else "The 95% interval is Bonett and Price's; p is from McNemar's exact test."
    )
    return (
        f"The two trials of a pair have the same conditions and seed, and both have run. {method}"
    )


def envelope(summary: Summary) -> str:
    others = [key for key in summary.plan.factors if key not in (DIRECTION, "push.impulse")]
    over = ", ".join(["repeats", *others])
    if summary.limits:
        search = summary.plan.declared.search
        assert search and search.high
        return (
            f"The largest push survived, in the direction in which it acts, "
            f"seen from above: the median over "
            f"{over}, and their range. Bisection finds it to "
            f"{(search.high - search.low) / 2**search.steps:.2g} N s, assuming that a smaller push "
            "is never worse. A ring marks a search that survived every push, so a lower bound."
        )
    return (
        f"Each push tried, seen from above in the direction in which it acts, over all "
        f"{over}. The line joins the "
        "largest impulses up to which every trial has run and succeeded."
    )


def sensitivity(summary: Summary) -> str:
    plan = summary.plan
    others = (
        f"One factor varies at a time, from the baseline {written(plan.baseline)}."
        if plan.declared.sweep == "one_at_a_time"
        else "Each plot pools the values of all other factors."
    )
    means = (
        "successes" if len(plan.labels) == 1 else "the trials in which all controllers succeeded"
    )
    return (
        f"{others} Bars are 95% intervals. Torque and the third measure are means over {means}, "
        "with their count beside each point. A grey ring marks a value with trials still to run."
    )


def provenance(summary: Summary) -> list[list[str]]:
    manifest, declared = summary.results.manifest, summary.plan.declared
    rows = [
        ["Robot", declared.robot or manifest["robot"]["name"]],
        ["Model's SHA-256", manifest["robot"]["sha256"]],
        ["Sweep", declared.sweep + (f", {declared.samples} samples" if declared.samples else "")],
        ["Seed", f"{declared.seed}; each trial's own is in trials.csv"],
        ["Begun", manifest["began"]],
    ]
    rows += [["Search", written(declared.search.model_dump())]] if declared.search else []
    rows += [
        [f"Call at {each.at:g} s", f"{each.method}({written(each.arguments)})"]
        for each in declared.call
    ]
    rows += [[f"SHA-256 of {name}", digest] for name, digest in manifest["code"].items()]
    rows += [[f"SHA-256 of the function {n}", each] for n, each in manifest["functions"].items()]
    rows += [[f"SHA-256 of the package {n}", d] for n, d in manifest.get("installed", {}).items()]
    rows.append(["Replays", "run the code in the folder, once these hashes have been checked"])
    for versions in manifest["environments"]:
        rows.append(["Versions", ", ".join(f"{name} {each}" for name, each in versions.items())])
    return rows


def failures(count: int, traces: int) -> str:
    text = f"{_count(count, 'trial')} ran and did not succeed."
    if count > traces:
        text += f" Traces are drawn for {traces}, and the option --traces draws more."
    return (
        f"{text} A replay runs the code in the study's folder, so replay only a folder that you "
        "trust. Add --video FILE.mp4 to film the trial."
    )


def failure_title(record: dict[str, Any]) -> str:
    parts = [f"Trial {record['id']}: {record['outcome']}", short(record["controller"])]
    return " · ".join(filter(None, [*parts, written(record["conditions"])]))


def failure_story(record: dict[str, Any]) -> str:
    when = f"Ended at {record['end_time']:.3f} s" if "end_time" in record else "Ended"
    text = f"{when}: {record['reason'].rstrip('.') or record['outcome']}. Seed {record['seed']}."
    if onset := record.get("onset"):
        phase = f", in the phase {onset['phase']}" if onset["phase"] else ""
        speed = np.hypot(*onset["com_velocity"][:2])
        text += (
            f" The push began at {onset['time']:.3f} s{phase}, with {sum(onset['contact'])} of "
            f"{len(onset['contact'])} feet loaded and the CoM moving at {speed:.2f} m/s."
        )
    return text
