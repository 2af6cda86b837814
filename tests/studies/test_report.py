import csv
import json
import shlex
import shutil
import warnings
from html.parser import HTMLParser

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats

from surefoot import cli, studies, views
from surefoot.studies._analysis import statistics
from surefoot.studies._analysis.summary import Summary
from surefoot.studies._store.ledger import Ledger
from surefoot.views._report import study_plots, study_tables

MARKUP, FORMULA = "<script>alert(1)</script> $x^$", "=HYPERLINK(1)"


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.addresses, self.texts = [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data.strip())


@pytest.fixture(scope="module")
def folder(toy_study, tmp_path_factory):
    """Eight trials: 0, 2 recover; 1, 3, 5 crash; 4, 6 fall; 7 is unfinished."""
    study = toy_study(
        name=MARKUP,
        seconds=1.0,
        controller=[
            {"use": "toy:Stiff", "label": MARKUP},
            {
                "use": "toy:Faulty",
                "label": FORMULA,
                "options": {"fault": "raise"},
                "retuned_from": MARKUP,
                "tuning": "by hand",
            },
        ],
        push={"start": 0, "impulse": [1, 200], "direction_deg": [0, 90]},
    )
    folder = studies.run(study, tmp_path_factory.mktemp("it's") / "a b", jobs=1).folder
    kept = (folder / "trials.jsonl").read_text().splitlines(keepends=True)
    (folder / "trials.jsonl").write_text("".join(k for k in kept if json.loads(k)["id"] != 7))
    assert cli.main(["report", str(folder), "--traces", "2"]) == 0
    return folder


def table(folder, name):
    with (folder / "report-tables" / f"{name}.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_the_page_is_offline_and_names_stay_text(folder):
    page = Parsed((folder / "report.html").read_text(encoding="utf-8"))
    assert "script" not in page.tags and MARKUP in page.texts
    assert all(address.startswith("data:") for address in page.addresses)
    assert page.tags.count("img") == 2 * (1 + 1 + 2) + 3 * 2  # outcomes, envelope, factors; traces
    assert "evidence: simulation" in page.texts
    for path in (folder / "report-tables").iterdir():
        cells = [cell for row in table(folder, path.stem) for cell in row.values()]
        assert not any(cell.startswith("=") for cell in cells)


def test_every_trial_is_in_the_denominator(folder):
    rows = {(row["Controller"], row["Outcome"]): row for row in table(folder, "outcomes")}
    for key, count in {
        (MARKUP, "recovered"): 2,
        (MARKUP, "fell"): 2,
        (f"'{FORMULA}", "crashed"): 3,
        (f"'{FORMULA}", "unfinished"): 1,
        (f"'{FORMULA}", "any success"): 0,
    }.items():
        expected = stats.binomtest(count, 4).proportion_ci(method="wilson")
        assert (int(rows[key]["Count"]), int(rows[key]["Trials"])) == (count, 4)
        assert [float(rows[key][f"Share {end}"]) for end in ("low", "high")] == pytest.approx(
            list(expected)
        )
    (pair,) = table(folder, "comparisons")
    assert (pair["Comparison"], pair["Pairs"], pair["Only the other"]) == ("retuned", "3", "2")
    assert float(pair["Share gained"]) == pytest.approx(-2 / 3)
    assert len(table(folder, "trials")) == 8


def test_a_push_that_has_not_run_is_no_failure(folder):
    summary = Summary(studies.Results(folder))
    panels = Figure().subplots(1, 2, subplot_kw={"projection": "polar"})
    study_plots.swept_envelopes(list(panels), summary)
    marks = {line.get_markerfacecolor(): line.get_xydata() for line in panels[1].lines}
    assert marks["none"].tolist() == [[np.pi / 2, 200]] and len(marks[views.COLORS["red"]]) == 3
    rows = [row for row in table(folder, "sensitivity") if row["Controller"] != MARKUP]
    assert [float(row["Share of successes high"]) for row in rows] == pytest.approx(
        [stats.binomtest(0, n).proportion_ci(method="wilson").high for n in (2, 1, 2, 1)]
    )


def test_controllers_means_are_over_the_same_trials(folder, tmp_path, lines):
    """The first succeeds in the trials 0 and 2. Let the second do so in 3 and 5."""
    changed = [
        each
        | {"measures": {"effort_nm": 10.0 ** each["id"]}}
        | ({"outcome": "recovered"} if each["id"] in (3, 5) else {})
        for each in lines(folder)
    ]
    copy = shutil.copytree(folder, tmp_path / "copy")
    (copy / "trials.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in changed))
    summary = Summary(studies.Results(copy))
    for matched, expected in ((True, [(1, 100), (1, 1000)]), (False, [(2, 50.5), (2, 50500)])):
        rows = study_tables.measures(summary, matched=matched).rows
        assert [(count, mean.value) for _, _, count, mean in rows] == expected
    assert any(
        text.endswith("(n = 2)")
        for text in Parsed((folder / "report.html").read_text("utf-8")).texts
    )


def test_a_failures_command_replays_it(folder, capsys, tmp_path):
    failures = table(folder, "failures")
    assert [row["Trial"] for row in failures] == ["1", "3", "4", "5", "6"]
    words = shlex.split(failures[2]["Replay"])[1:]
    assert cli.main([*words, "--json", "--csv", str(tmp_path / "log.csv")]) == 0
    document = json.loads(capsys.readouterr().out)
    assert document["identical"] and document["trial"]["outcome"] == "fell"
    assert cli.main([*words, "--json", "--compare", str(tmp_path / "log.csv")]) == 0
    document = json.loads(capsys.readouterr().out)
    assert max(each["worst"] for each in document["errors"].values()) < 1e-9
    with open(document["page"], encoding="utf-8") as page:  # noqa: PTH123
        assert "simulated log" in Parsed(page.read()).texts


def test_one_factor_at_a_time_is_compared_with_its_baseline(toy_study, tmp_path, lines):
    study = toy_study(
        sweep="one_at_a_time",
        seconds=0.2,
        plant={"mass": [1, 1.5], "com_shift": [[0, 0, 0], [0.05, 0, 0]]},
        push={"start": 0},
        search={"steps": 2, "high": 4},
    )
    results = studies.run(study, tmp_path, jobs=1)
    rows = study_tables.sensitivity(Summary(results)).rows
    effort = np.reshape([line["measures"]["effort_nm"] for line in lines(tmp_path)], (3, 2)).mean(1)
    assert [row[3] for row in rows] == [2] * 4
    change = 100 * (effort[[0, 1, 0, 2]] / effort[0] - 1)
    assert [row[-1] for row in rows] == pytest.approx(change, abs=0.06)
    assert "Bisection finds it to 1 N s" in views.study_report(results).html()


@pytest.mark.parametrize("search", [None, {"steps": 2}], ids=["swept", "searched"])
def test_a_sampled_study_with_no_trial_yet_has_a_report(toy_study, tmp_path, search):
    push = {"start": 0, "direction_deg": {"uniform": [0, 360]}, "impulse": None if search else 3}
    study = toy_study(samples=40, push=push, search=search)
    with Ledger(tmp_path, study).writing():
        pass
    with warnings.catch_warnings(action="error"):
        page = views.study_report(tmp_path).html()
    assert f"{len(study)} trials did not run" in page


def test_usage_errors_exit_with_two(folder, tmp_path, capsys):
    for words, message in [
        (["report", str(tmp_path)], "not a study's folder"),
        (["study", str(folder), "--replay", "8"], "ids run from 0 to 7"),
        (["study", str(folder), "--replay", "7"], "has not run yet"),
        (["study", str(folder), "--video", "a.mp4"], "needs --replay"),
        (["study", str(tmp_path / "none.toml")], "cannot read"),
    ]:
        assert cli.main(words) == 2
        assert message in capsys.readouterr().err


def test_intervals_against_scipy_and_by_their_coverage():
    random = np.random.default_rng(0)
    values = random.normal(size=7)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert statistics.mean([*values, np.nan])[1:3] == pytest.approx(list(expected))
    assert statistics.paired_shares(9, 2, 40)[1] == pytest.approx(stats.binomtest(2, 11).pvalue)
    assert statistics.paired_shares(0, 0, 40)[1] == 1
    draws = random.multinomial(40, [0.25, 0.1, 0.65], size=1500)
    found = [statistics.paired_shares(gained, lost, 40)[0] for gained, lost, _ in draws]
    assert 0.93 < np.mean([each.low < 0.15 < each.high for each in found]) < 0.98
