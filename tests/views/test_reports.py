"""Each kind of page in Chromium: its words, and that a phone and a printer lose none of them."""

import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

from surefoot import studies, views
from surefoot.cli import main
from surefoot.views._report.narrow import narrowed

TESTS = Path(__file__).parents[1]


def facts(page):
    names, values = (page.locator(tag).all_inner_texts() for tag in ("dt", "dd"))
    return dict(zip(names, values, strict=True))


def paste(command, capsys):
    program, *words = shlex.split(command)
    capsys.readouterr()
    assert program == "surefoot" and main([*words, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_a_sideways_walk_says_how_fast_it_went(tmp_path, assert_nothing_lost):
    orders = ["--speed", "0", "--left", "-0.15", "--turn", "0.3", "--seconds", "6"]
    assert main(["walk", *orders, "--out", str(tmp_path)]) == 0
    page = assert_nothing_lost(tmp_path / "report.html")
    found = {name: float(text.split()[0].rstrip("%")) for name, text in facts(page).items()}
    assert found["Forward speed"] == pytest.approx(0, abs=0.04)
    assert found["Sideways, to the right"] == pytest.approx(0.15, abs=0.04)
    assert found["Turn rate, to the left"] == pytest.approx(0.3, abs=0.05)
    assert found["Along its path"] > 1.05 * found["From its start"]
    words = r"means from [34]\.\d\d s to [56]\.\d\d s: the \d whole strides? in the run's second"
    assert re.search(words, page.inner_text("main"))


def test_a_check_leads_with_its_cause_and_a_remedy_that_works(
    tmp_path, assert_nothing_lost, capsys, monkeypatch
):
    home = tmp_path / "it's mine"
    home.mkdir()
    shutil.copy(TESTS / "robot/cases/weak_knees.urdf", home)
    (home / "weak.toml").write_text('file = "weak_knees.urdf"\ntorque_limits = { l_hip_yaw = 77 }')
    monkeypatch.chdir(home)
    assert main(["check", "weak.toml", "--out", "."]) == 0
    page = assert_nothing_lost(home / "report.html")
    verdict, cause, remedy = page.locator("main > p").all_inner_texts()[:3]
    assert verdict.startswith("It cannot walk") and "torque limit of l_knee" in cause
    assert "with them it walks" in remedy
    assert not re.search(r"and \d+ more", page.inner_text("main"))
    rotors = page.locator("tr", has_text="assumed-rotor-inertia").inner_text()
    assert len(set(re.findall(r"\b[lr]_\w+", rotors))) == 12

    overrides, command = page.locator("pre").all_inner_texts()
    monkeypatch.chdir(tmp_path)
    Path(command.split()[-1]).write_text(overrides)
    mended = paste(command, capsys)
    assert mended["can_walk"] and mended["remedy"] is None
    assert {"name": "l_hip_yaw", "torque_limit": 77}.items() < mended["joints"][0].items()


def test_a_long_list_of_names_leaves_the_finding_beside_it_room(tmp_path, open_page):
    page = views.Page("Findings")
    page.table(["Of", "Finding"], [("a_joints_name, " * 60, "a few words on it " * 8)])
    page.save(tmp_path / "page.html")
    shown = open_page(tmp_path / "page.html", viewport={"width": 1100, "height": 700})
    names, finding = (cell.bounding_box() for cell in shown.locator("td").all())
    assert names["y"] == finding["y"] and finding["width"] > 0.8 * names["width"]


def test_a_studys_commands_work_as_pasted_anywhere(
    tmp_path, assert_nothing_lost, capsys, monkeypatch
):
    home = tmp_path / "it's $HOME"
    (home / "study").mkdir(parents=True)
    shutil.copy(TESTS / "studies/data/toy.py", home)  # found only through the working folder
    (home / "study/pushes.toml").write_text(
        "seconds = 0.7\noutcomes.must_settle = false\n"
        'controller = [{ use = "toy:Stiff", label = "a/label/that/is/as/long/as/a/policys/path" },'
        ' { use = "toy:Stiff" }]\npush = { start = 0, impulse = [1, 300, 400] }'
    )
    monkeypatch.chdir(home)
    assert main(["study", "study/pushes.toml", "--out", "a run", "--jobs", "1"]) == 0
    ledger = home / "a run/trials.jsonl"
    whole = ledger.read_text().splitlines(keepends=True)
    ledger.write_text("".join(whole[:-1]))
    assert main(["report", "a run", "--traces", "1"]) == 0
    page = assert_nothing_lost(home / "a run/report.html")
    assert facts(page)["Not run yet"] == "1"

    monkeypatch.chdir(tmp_path)
    resume, replay = page.locator("pre").all_inner_texts()
    again = paste(replay, capsys)
    assert again["identical"] and again["trial"]["outcome"] == "fell"
    paste(resume + " --jobs 1", capsys)
    assert ledger.read_text() == "".join(whole)
    with (home / "toy.py").open("a") as file:
        file.write("# edited\n")
    assert main(shlex.split(resume)[1:]) == 2 and "toy.py has changed" in capsys.readouterr().err


def test_a_study_from_python_is_offered_a_line_of_python(tmp_path, humanoid):
    def limp(robot):
        return type("Limp", (), {"step": lambda self, state: np.zeros(len(robot.joint_names))})()

    studies.run(studies.Study({"controller": limp, "seconds": 1}), tmp_path, jobs=1)
    page = views.study_report(tmp_path, traces=1)
    (line,) = (block["text"] for block in page._blocks if block["kind"] == "code")
    assert eval(line, {"studies": studies, "limp": limp}).identical
    assert main(["study", str(tmp_path), "--resume"]) == 2


def test_a_demo_leads_with_its_verdict(tmp_path, assert_nothing_lost):
    assert main(["demo", "arm", "--out", str(tmp_path)]) == 0
    page = assert_nothing_lost(tmp_path / "report.html")
    assert page.locator("main > p").first.inner_text().startswith("Passed. The aim:")


def test_a_clip_is_shown_beside_the_robot(tmp_path, humanoid, assert_nothing_lost):
    row = humanoid.stance[[0, 1, 2, 4, 5, 6, 3, *range(7, humanoid.model.nq)]]
    np.savetxt(tmp_path / "still.csv", np.tile(row, (20, 1)), delimiter=",")
    words = ["play", "humanoid", str(tmp_path / "still.csv"), "--rate", "30"]
    assert main([*words, "--out", str(tmp_path)]) == 0
    page = assert_nothing_lost(tmp_path / "report.html")
    assert page.locator("canvas").count() == 2 and facts(page)["Falls"] == "0"


def test_a_narrow_plot_keeps_every_word_apart_and_spares_the_original():
    wide = Figure(figsize=(10, 3), layout="constrained")
    panels = wide.subplots(1, 3, sharey=True)
    for axes in panels:
        axes.plot([0, 1], label="a label of some length")
        axes.set_title("A title that would be much too long for a phone", loc="left")
    panels[0].set(ylabel="shared", yticks=[0, 1], yticklabels=["low", "high"])
    panels[1].set_xticks(np.linspace(0, 1, 6), [f"a long name {n}" for n in range(6)])
    wide.legend(ncols=3, loc="outside lower center")
    wide.draw_without_rendering()
    narrow = narrowed(wide)
    narrow.draw_without_rendering()
    assert [axes.get_ylabel() for axes in narrow.axes] == ["shared"] * 3
    assert [axes.get_yticklabels()[1].get_text() for axes in narrow.axes] == ["high"] * 3
    whole = [each.get_tightbbox() for each in (*narrow.axes, *narrow.legends)]
    assert len(whole) == 4 and all(box.x0 >= 0 and box.x1 <= 4 * narrow.dpi for box in whole)
    for boxes in (whole, [each.get_window_extent() for each in narrow.axes[1].get_xticklabels()]):
        assert all(box.count_overlaps(boxes) == 1 for box in boxes)
    assert wide.get_figwidth() == 10 and len(wide.legends) == 1 and not panels[1].get_ylabel()
