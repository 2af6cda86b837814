"""Xacro templates, expanded without ROS and never unasked."""

import json
import shutil
from pathlib import Path

import pytest

import surefoot as sf
from surefoot.cli import main

TINY = Path(__file__).parent / "cases" / "tiny_description"
TEMPLATE = """<robot name="block" xmlns:xacro="http://www.ros.org/wiki/xacro">
<xacro:arg name="mass" default="2"/><xacro:arg name="heavy" default="false"/>
<xacro:include filename="$(find parts)/block.xacro"/><xacro:block mass="${2 * $(arg mass)}"/>
<xacro:if value="$(arg heavy)"><link name="load"><xacro:weight mass="100"/></link>
<joint name="j" type="fixed"><parent link="a"/><child link="load"/></joint></xacro:if>
<gazebo><plugin filename="$(find no_such_simulator)/plugin.so"/></gazebo></robot>"""
MACROS = """<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
<xacro:macro name="weight" params="mass"><inertial><mass value="${mass}"/>
<inertia ixx="1" iyy="1" izz="1"/></inertial></xacro:macro>
<xacro:macro name="block" params="mass"><link name="a"><xacro:weight mass="${mass}"/></link>
</xacro:macro></robot>"""


def test_a_template_finds_its_own_package_under_any_name(tmp_path):
    moved = shutil.copytree(TINY, tmp_path / "unpacked-main")
    assert sf.Robot.load(moved / "urdf" / "top.xacro").mass == pytest.approx(30)


def test_macros_arguments_and_other_packages(tmp_path):
    path, parts = tmp_path / "block.urdf.xacro", tmp_path / "far" / "away"
    parts.mkdir(parents=True)
    path.write_text(TEMPLATE)
    (parts / "block.xacro").write_text(MACROS)
    with pytest.raises(sf.InputError, match="Give the folder of parts in `packages`"):
        sf.Robot.load(path)
    stated = {"packages": {"parts": parts}, "xacro_args": {"mass": 3.5, "heavy": True}}
    assert sf.Robot.load(path, overrides=stated).mass == pytest.approx(107)


def test_arguments_are_refused_for_a_plain_file():
    with pytest.raises(sf.InputError, match="takes no `xacro_args`"):
        sf.Robot.load(TINY / "urdf" / "body.xacro", overrides={"xacro_args": {"mass": 1}})


def test_a_stored_study_expands_no_template_unasked(tmp_path, capsys):
    robot, study, out = TINY / "urdf" / "top.xacro", tmp_path / "study.toml", tmp_path / "out"
    study.write_text(f"""robot = {json.dumps(str(robot))}
    seconds = 0.02
    controller = "balancer"
    """)
    assert main(["study", str(study), "--out", str(out), "--jobs", "1"]) == 0
    assert main(["study", str(out), "--replay", "0"]) == 2
    assert "not run unasked" in " ".join(capsys.readouterr().err.split())
