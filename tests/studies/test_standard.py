"""`surefoot compare`, and its figures against the ledgers that they come from."""

import json
import shlex
from pathlib import Path

import numpy as np
import pytest

from surefoot import InputError, cli, studies, views
from surefoot.studies._analysis.outcomes import CRASHED
from surefoot.studies._run.job import Finished, record_of
from surefoot.studies._standard import figures
from surefoot.studies._store.ledger import Ledger


def test_the_command_gives_figures_and_replays_that_play_together(
    statue_policy, tmp_path, capsys, lines, request
):
    policy = f"still={statue_policy(tmp_path / 'policy')}"
    options = ["--only", "energy", "--repeats", "1", "--jobs", "1", "--out", str(tmp_path)]
    assert cli.main(["compare", "humanoid", "humanoid", policy, *options, "--json"]) == 0
    document = json.loads(capsys.readouterr().out)
    found = {each["name"]: each["values"] for each in document["figures"]}
    cost = found["Cost of transport at 1 m/s"]
    assert (
        cost["humanoid"]["value"] == lines(tmp_path / "energy")[2]["measures"]["cost_of_transport"]
    )
    assert 0.05 < cost["humanoid"]["value"] < 1
    assert found["Torque, RMS at 0.5 m/s"]["still"]["n"] == 0  # it does not walk, so is not cheap
    assert found["CPU time for each second of walking"]["humanoid"]["value"] > 0

    page = request.getfixturevalue("assert_nothing_lost")(document["page"])
    cd, folder, _, program, *words = shlex.split(page.locator("pre").last.inner_text())
    assert (cd, Path(folder), program) == ("cd", Path.cwd(), "surefoot")
    assert words[:4] == ["compare", "humanoid", "humanoid", policy] and "energy" in words
    page.set_viewport_size({"width": 1100, "height": 700})
    page.locator(".replays").scroll_into_view_if_needed()
    page.wait_for_function("document.querySelectorAll('[data-state=drawn]').length == 2")
    left, right = (each.bounding_box() for each in page.locator("canvas").all())
    assert left["y"] == right["y"] and left["x"] < right["x"]
    page.locator("input").first.fill("0.01")
    page.wait_for_function(
        "[...document.querySelectorAll('output')].every(each => each.value == '0.08 s')"
    )


def invented(label, given):
    """The trial of a controller "a" that is sturdy and slow, or of "b", which is the opposite."""
    speed = min(given.get("command.forward", 0), {"a": 1.2, "b": 9}[label])
    fails = (speed > 3 and speed != 4) or given.get("ground.friction") == 0.2
    fails |= label == "b" and (
        given.get("push.impulse", 0) > 45 or given.get("ground.height") == 0.04
    )
    fails |= given.get("actuators.delay") in {"a": (0.03,), "b": (0.06, 0.08)}[label]
    measures = {"speed_m_s": speed, "distance_m": -1.0 if speed == 4 else 1.0}
    measures |= {"final_speed_error_m_s": {"a": 0.01, "b": 0.2}[label] + 1e-3 * speed}
    return ("fell" if fails else "completed"), measures


def test_every_part_is_summed_up_from_its_trials(humanoid, tmp_path, monkeypatch):
    declared, results = studies.standard_studies(humanoid, ["a=walker", "b=walker"]), {}
    monkeypatch.setattr("os.fsync", lambda _: None)
    for name, study in declared.items():
        (tmp_path / name).mkdir()
        with (ledger := Ledger(tmp_path / name, study)).writing():
            for trial in map(study._plan.trial, range(len(study))):
                outcome, measures = invented(trial.controller, trial.conditions)
                outcome = CRASHED if (name, trial.id) == ("model", 0) else outcome
                ledger.add(Finished(record_of(trial, outcome, "why") | {"measures": measures}))
        results[name] = studies.Results(tmp_path / name)
        results[name]._study = study
    monkeypatch.setattr(figures, "run_again", lambda _, line, *__, **___: Finished(line))
    standings = studies.Standings(results)
    rows = {name: rest for name, *rest in views.figure_rows(standings)}
    assert rows["Top speed (m/s)"] == ["1.2 (n = 2)", "3 (n = 2)", "b"]
    assert rows["Longest delay walked with, of up to 80 ms (ms)"] == ["20", "40", "b"]
    assert rows["Velocity error (m/s)"][2] == "a"
    assert rows["Bumps of ±0.04 m"] == ["4 of 4", "0 of 4", ""]  # too few to tell
    assert rows["Wrong models walked with"] == ["19 of 20", "20 of 20", ""]
    pushes = np.array([each["conditions"]["push.impulse"] for each in results["pushes"].trials()])
    assert rows["Random pushes survived"] == ["40 of 40", f"{sum(pushes <= 45) // 2} of 40", "a"]
    assert f"tells them apart: {pushes[pushes > 45].min():.3g} N s" in " ".join(standings.scenes)
    assert (
        "a crashed or hung in 1 trials of model: why" in views.standings_page(standings, "").html()
    )


def test_a_wrong_part_or_controller_is_named_before_any_trial(humanoid):
    with pytest.raises(InputError, match="Did you mean 'pushes'"):
        studies.standard_studies(humanoid, ["humanoid"], parts=["push"])
    with pytest.raises(InputError, match="Balancer has none"):
        studies.standard_studies(humanoid, ["balancer"])
