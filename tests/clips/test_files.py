"""Every ordinary form of a clip's file gives the same rows, and every mistake is named."""

import pickle

import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import surefoot as sf


@pytest.fixture(autouse=True)
def unmended(monkeypatch):
    monkeypatch.setattr("surefoot.clips._mend.mending.mend", lambda *_: (None, None))


def turned(rows, yaw):
    """The same motion, elsewhere and facing another way."""
    rows, turn = rows.copy(), Rotation.from_euler("z", yaw)
    rows[:, :3] = turn.apply(rows[:, :3]) + np.array([3.0, -2.0, 0.0])
    rows[:, 3:7] = turn.as_quat(scalar_first=True)
    return rows


def as_csv(rows):
    return rows[:, [0, 1, 2, 4, 5, 6, 3, *range(7, rows.shape[1])]]


def as_npz(rows, robot):
    data, places, turns = mujoco.MjData(robot.model), [], []
    for row in rows:
        data.qpos[:] = row
        mujoco.mj_kinematics(robot.model, data)
        places.append(data.xpos[1:].copy())
        turns.append(data.xquat[1:].copy())
    return {"fps": [30], "joint_pos": rows[:, 7:], "body_pos_w": places, "body_quat_w": turns}


def text_of(table, separator=","):
    return "".join(separator.join(f"{value:.6f}" for value in row) + "\n" for row in table)


FORMS = {
    "plain": lambda table: text_of(table).encode(),
    "windows": lambda table: text_of(table).replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda table: text_of(table, "\t").encode("utf-16"),
    "spaces": lambda table: text_of(table, "  ").encode(),
    "decimal commas": lambda table: text_of(table, ";").replace(".", ",").encode(),
    "padded": lambda table: f"# by hand\n\n{text_of(table, ', ')},,\n".encode(),
    "header": lambda table: ("x,y,z,qx,qy,qz,qw,a,b\n" + text_of(table)).encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_csv_starts_where_the_stance_stands(form, march, humanoid, tmp_path):
    (tmp_path / "a.csv").write_bytes(FORMS[form](as_csv(turned(march, 2.5))))
    clip = sf.Clip.load(tmp_path / "a.csv", humanoid, rate=30)
    assert clip.rows == pytest.approx(march, abs=1e-5)
    assert clip.duration == pytest.approx(3.2)


def test_joints_are_taken_by_name_and_the_rest_keep_to_the_stance(march, humanoid, tmp_path):
    kept = [name for name in reversed(humanoid.joint_names) if "wrist" not in name]
    table = as_csv(march)[:, [*range(7), *(7 + humanoid.joint_names.index(name) for name in kept)]]
    (tmp_path / "a.csv").write_text(text_of(table))
    (tmp_path / "b.csv").write_text(",".join([*"xyzabcd", *kept]) + "\n" + text_of(table))
    for name, joints in (("a.csv", kept), ("b.csv", None)):
        clip = sf.Clip.load(tmp_path / name, humanoid, rate=30, joints=joints)
        assert clip.rows == pytest.approx(march, abs=1e-5)


@pytest.mark.parametrize("order", ["by limb", "by level", "named"])
def test_an_npz_gives_its_rate_and_shows_its_order_of_joints(order, march, humanoid, tmp_path):
    arrays, model = as_npz(turned(march, -1.0), humanoid), humanoid.model
    queue, names = [1], []
    for body in queue:
        names += [name for name in humanoid.joint_names if model.joint(name).bodyid == body]
        queue += np.flatnonzero(model.body_parentid == body).tolist()
    names = {"by limb": humanoid.joint_names, "by level": names, "named": names[::-1]}[order]
    arrays["joint_pos"] = arrays["joint_pos"][:, list(map(humanoid.joint_names.index, names))]
    np.savez(tmp_path / "a.npz", **arrays, **({"joint_names": names} if order == "named" else {}))
    clip = sf.Clip.load(tmp_path / "a.npz", humanoid)
    assert clip.rate == 30 and clip.rows == pytest.approx(march, abs=1e-9)


def test_a_part_keeps_the_files_own_times(march, humanoid):
    clip = sf.Clip(march, humanoid, rate=30, start=1.0, end=2.0)
    assert (clip.start, clip.end, len(clip.rows)) == (1.0, 2.0, 31)
    assert clip.at([0.0, 1.5, 9.0])[:, 7:] == pytest.approx(march[[30, 45, 60], 7:])


def scaled(columns, factor):
    def change(table):
        table[:, columns] *= factor
        return table

    return change


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table[:, :-1], "line 1 has 36 columns.* has 37"),
        (lambda table: np.c_[np.arange(len(table)), table], "38 columns"),
        (lambda table: table[:1], "1 rows"),
        (lambda table: table[:0], "empty"),
        (scaled(slice(7, None), 180 / np.pi), "look like degrees"),
        (scaled(slice(0, 3), 100), "look like centimetres"),
        (scaled(slice(0, 3), 1000), "look like millimetres"),
        (scaled(slice(3, 7), 2), "length 2"),
        (scaled(9, np.nan), "row 1 holds a value that is not finite"),
        (scaled(slice(7, None), -2), "another order"),
        (
            lambda table: np.c_[table[:, :3], np.tile([0.5] * 4, (len(table), 1)), table[:, 7:]],
            "z up",
        ),
    ],
)
def test_a_mistake_in_a_csv_is_named(change, message, march, humanoid, tmp_path):
    (tmp_path / "a.csv").write_text(text_of(change(as_csv(march))))
    with pytest.raises(sf.InputError, match=rf"a\.csv: .*{message}"):
        sf.Clip.load(tmp_path / "a.csv", humanoid, rate=30)


@pytest.mark.parametrize("yaw", [0.0, 1.0, -1.6, 2.6])
def test_the_other_order_of_a_quaternion_is_named(yaw, march, humanoid, tmp_path):
    (tmp_path / "a.csv").write_text(text_of(turned(march, yaw)))
    with pytest.raises(sf.InputError, match="must be x y z w, and this one looks like w x y z"):
        sf.Clip.load(tmp_path / "a.csv", humanoid, rate=30)
    with pytest.raises(sf.InputError, match="must be w x y z, and this one looks like x y z w"):
        sf.Clip(as_csv(turned(march, yaw + np.pi)), humanoid, rate=30)


def test_other_mistakes_are_named(march, humanoid, tmp_path):
    csv, npz, text = tmp_path / "a.csv", tmp_path / "a.npz", text_of(as_csv(march))
    csv.write_text(text)
    np.savez(npz, **as_npz(march, humanoid))
    (tmp_path / "cut.npz").write_bytes(npz.read_bytes()[:5000])
    (tmp_path / "word.csv").write_text(text + text.replace("0.000000", "n/a", 1))
    np.savez(tmp_path / "bare.npz", fps=30, joint_pos=march)
    for path, options, message in [
        (csv, {}, "does not hold its rate"),
        (csv, {"rate": 0}, "rate must be at least"),
        (csv, {"rate": 30, "start": 5}, "start must be at most"),
        (csv, {"rate": 30, "joints": ["left_nee"] * 30}, "Did you mean 'left_knee'"),
        (npz, {"rate": 60}, "its fps is 30"),
        ("cut.npz", {}, "damaged NPZ"),
        ("bare.npz", {}, "lacks body_pos_w, body_quat_w"),
        ("word.csv", {"rate": 30}, r"line 98, column \d+ holds '-?n/a'"),
        ("missing.csv", {"rate": 30}, "cannot be read"),
    ]:
        with pytest.raises(sf.InputError, match=message):
            sf.Clip.load(tmp_path / path, humanoid, **options)
    with pytest.raises(sf.InputError, match="at most 600 s"):
        sf.Clip(np.tile(march, (7, 1)), humanoid, rate=1)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_nothing_is_unpickled(march, humanoid, tmp_path):
    trap = Trap(tmp_path / "sprung")
    np.savez(tmp_path / "a.npz", **as_npz(march, humanoid) | {"fps": np.array([trap])})
    (tmp_path / "a.pkl").write_bytes(pickle.dumps(trap))
    for name in ("a.npz", "a.pkl"):
        with pytest.raises(sf.InputError, match="pickle"):
            sf.Clip.load(tmp_path / name, humanoid, rate=30)
    assert not trap.path.exists()
