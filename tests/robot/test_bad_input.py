"""Bad files get a message that names the file and the cause, from Python and from `check`."""

import json

import pytest

import surefoot as sf
from surefoot.cli import main

MASS = '<inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1"/></inertial>'
BOMB = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(9))


def urdf(links, *joints, mass=MASS, inside=""):
    text = "".join(f'<link name="{name}">{mass}</link>' for name in links)
    for parent, child in joints:
        text += f"""<joint name="{parent}{child}" type="continuous">{inside}
        <parent link="{parent}"/><child link="{child}"/></joint>"""
    return f"<robot>{text}</robot>"


def mjcf(inside):
    return f"<mujoco><worldbody><body><joint/>{inside}</body></worldbody></mujoco>"


UNREADABLE = {
    "empty": ("", "is empty"),
    "truncated": (urdf("ab", "ab")[:-30], "truncated"),
    "binary": ("\x00\x01\x02", "not well-formed"),
    "web page": ("<html/>", "not a robot description"),
    "no links": ("<robot/>", "no <link>"),
    "no bodies": ("<mujoco/>", "no <body>"),
    "xacro": ("<robot><xacro:include/></robot>", "xacro cannot expand it: unbound prefix"),
    "entity bomb": (f'<!DOCTYPE r [<!ENTITY e0 "a">{BOMB}]><robot name="&e9;"/>', "entity"),
    "many links": (urdf(range(2001)), "limit is 2,000"),
    "long chain": (urdf(range(300), *((i, i + 1) for i in range(299))), "limit of 200"),
    "deep": ("<mujoco>" + "<a>" * 5000, "limit of 200"),
    "includes itself": ('<mujoco><include file="bad.xml"/></mujoco>', "includes itself"),
    "attaches itself": ('<mujoco><asset><model file="bad.xml"/></asset></mujoco>', "itself"),
    "absent include": ('<mujoco><include file="gone.xml"/></mujoco>', "gone.xml"),
    "replicas": (mjcf('<replicate count="999999"><geom size="1"/></replicate>'), "limit"),
}
FAULTY = {
    "cycle": (urdf("ab", "ab", "ba"), "cycle"),
    "own parent": (urdf("ab", "bb"), "cycle"),
    "two parents": (urdf("abc", "ab", "ac", "bc"), "cycle"),
    "unknown link": (urdf("a", "ab"), "'b', which is not defined"),
    "duplicate link": (urdf("aab", "ab"), "duplicate name"),
    "duplicate joint": (mjcf('<joint name="j"/><joint name="j"/><geom size="1"/>'), "duplicate"),
    "nan": (urdf("a", mass=MASS.replace('value="1"', 'value="nan"')), "NaN"),
    "nan in mjcf": (mjcf('<geom size="1" pos="0 NaN 0"/>'), "NaN"),
    "huge": (urdf("ab", "ab", inside='<origin xyz="0 0 1e300"/>'), "sizes above"),
    "no orientation": (mjcf('<body xyaxes="1 0 0 1 0 0"/><geom size="1"/>'), "axis"),
    "decimal commas": (urdf("ab", "ab", inside='<origin xyz="0 0,5"/>'), "decimal"),
    "words": (urdf("ab", "ab", inside='<origin xyz="up a bit"/>'), "not a number"),
    "zero axis": (urdf("ab", "ab", inside='<axis xyz="0 0 0"/>'), "axis is zero"),
    "negative mass": (urdf("a", mass=MASS.replace('value="1"', 'value="-1"')), "negative"),
    "no mass": (urdf("ab", "ab", mass=""), "invents none"),
    "unknown attribute": (mjcf('<geom size="1" colour="red"/>'), "colour"),
    "mass from a lost mesh": (
        mjcf('<geom type="mesh" mesh="m"/>').replace("<w", '<asset><mesh file="m.stl"/></asset><w'),
        "mass is computed from it",
    ),
}


@pytest.mark.parametrize("case", UNREADABLE | FAULTY)
def test_bad_files(tmp_path, capsys, case):
    content, cause = (UNREADABLE | FAULTY)[case]
    path = tmp_path / "bad.xml"
    path.write_text(content)
    with pytest.raises(sf.InputError, match=rf"bad\.xml: .*{cause}"):
        sf.Robot.load(path)
    status = main(["check", str(path), "--json"])
    document = json.loads(capsys.readouterr().out)
    if case in UNREADABLE:
        assert status == 2 and "bad.xml" in document["error"]
    else:
        assert status == 1 and not document["can_walk"]
        assert cause in " ".join(finding["message"] for finding in document["findings"])


def test_what_is_no_readable_file(tmp_path):
    with (tmp_path / "huge.urdf").open("wb") as file:
        file.truncate(65 * 2**20)
    for name, cause in (("absent.urdf", "no such file"), ("", "folder"), ("huge.urdf", "64 MB")):
        with pytest.raises(sf.InputError, match=cause):
            sf.Robot.load(tmp_path / name)
