import io
import pickle
import subprocess

import mujoco
import numpy as np
import pytest
from PIL import Image

import surefoot as sf
from surefoot import sim, views
from surefoot.errors import MissingDependencyError
from surefoot.views._camera import footage, held_still
from surefoot.views._shapes import shapes


@pytest.fixture(scope="module")
def ball_drop(humanoid, statue):
    """A magenta ball falls beside the robot, far from the origin. It is easy to find."""

    def scenery(spec):
        ball = spec.worldbody.add_body(pos=[100.5, 50, 1.5])
        ball.add_freejoint()
        ball.add_geom(size=[0.15, 0, 0], rgba=[1, 0, 1, 1])

    return sim.Simulation(humanoid, statue(humanoid), scenery=scenery, pose=(100, 50, 0)).run(0.5)


def ball_rows(image):
    """The row of each of the ball's pixels."""
    red, green, blue = np.asarray(image.convert("RGB"), dtype=int).transpose(2, 0, 1)
    return np.nonzero((red > green + 70) & (blue > green + 70))[0]


def ball_height(image):
    """How far up the picture the ball is, from 0 to 1."""
    rows = ball_rows(image)
    assert len(rows) > 20
    return 1 - rows.mean() / image.height


@pytest.fixture(scope="module")
def report(ball_drop, tmp_path_factory):
    page = views.Page("Replay")
    page.replay(ball_drop)
    for _ in range(40):
        page.text("A paragraph, to put the next replay out of sight.")
    with page.folded("And folded"):
        page.replay(ball_drop)
    return page.save(tmp_path_factory.mktemp("replay") / "page.html")


def picture(page):
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return Image.open(io.BytesIO(page.locator("canvas").first.screenshot()))


def test_the_replay_plays_offline_in_a_browser(report, open_page):
    page = open_page(report, viewport={"width": 800, "height": 700})
    page.wait_for_selector("figure[data-state=drawn]")
    first = ball_height(picture(page))
    page.get_by_label("Time").first.fill("1")
    page.get_by_text("0.47 s").wait_for()
    assert first > 0.65 and ball_height(picture(page)) < 0.35
    page.get_by_role("button", name="Play").click()
    page.get_by_text("0.47 s").wait_for(state="detached")


def test_each_rate_keeps_to_the_clock_however_slow_the_frames(report, open_page):
    page = open_page(report, before=lambda page: page.clock.install(time=0))
    page.wait_for_selector("figure[data-state=drawn]")
    page.clock.pause_at(3600)
    for rate, milliseconds in (("1×", 300), ("½×", 600), ("⅒×", 3000)):
        page.get_by_label("Time").first.fill("0")
        page.get_by_label("Speed").first.select_option(label=rate)
        page.get_by_role("button", name="Play").dispatch_event("click")
        page.clock.fast_forward(16)
        for _ in range(3):
            page.clock.fast_forward(milliseconds // 3)
        shown = float(page.locator("output").first.text_content().removesuffix(" s"))
        assert shown == pytest.approx(0.3, abs=0.021)


def test_two_fingers_zoom_the_replay_and_one_scrolls_the_page(report, open_page):
    page = open_page(report, has_touch=True, is_mobile=True)
    page.get_by_label("Time").first.fill("0.7")
    box, session = page.locator("canvas").first.bounding_box(), page.context.new_cdp_session(page)
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def touch(*moments):
        kinds = ["touchStart", *["touchMove"] * (len(moments) - 1), "touchEnd"]
        for kind, fingers in zip(kinds, [*moments, []], strict=True):
            points = [{"id": n, "x": x, "y": y + down} for n, down in enumerate(fingers)]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    before = len(ball_rows(picture(page)))
    touch(*([-gap, gap] for gap in (120, 100, 80, 60)))
    assert 0.2 < len(ball_rows(picture(page))) / before < 0.33  # the area, from twice as far
    assert page.evaluate("[visualViewport.scale, scrollY]") == [1, 0]
    touch(*([down] for down in (100, 60, 20, -20)))
    page.wait_for_function("scrollY > 0")


def test_replays_are_printed_whether_or_not_they_were_seen(report, open_page, printed, tmp_path):
    subprocess.run(["pdftoppm", "-r", "40", "-png", printed(open_page(report)), tmp_path / "p"])
    sheets = [Image.open(each) for each in sorted(tmp_path.glob("p-*.png"))]
    assert len(sheets) > 1 and len(ball_rows(sheets[0])) > 20 and len(ball_rows(sheets[-1])) > 20


@pytest.mark.parametrize("suffix", [".gif", ".mp4"])
def test_a_video_shows_the_run(ball_drop, tmp_path, monkeypatch, suffix):
    ffmpeg = pytest.importorskip("imageio_ffmpeg")
    monkeypatch.delenv("MUJOCO_GL", raising=False)
    monkeypatch.delenv("DISPLAY", raising=False)
    done, path = [], tmp_path / "new folder" / f"-run{suffix}"
    try:
        views.write_video(ball_drop, path, size=(160, 120), rate=5, progress=done.append)
    except MissingDependencyError as error:
        pytest.skip(str(error))
    reader = ffmpeg.read_frames(path)
    assert next(reader)["size"] == (160, 120)
    heights = [ball_height(Image.frombytes("RGB", (160, 120), frame)) for frame in reader]
    assert len(heights) == 3 and heights[0] > heights[1] > heights[2]
    assert done[-1] == 1


def test_a_push_between_two_frames_is_shown_for_a_while(humanoid, statue):
    push = sim.Push((0, 1), start=0.11, duration=0.01)
    run = sim.Simulation(humanoid, statue(humanoid), pushes=[push]).run(0.65)
    shown = footage(run, 10).pushes[:, 1] * 9.81 * humanoid.mass
    np.testing.assert_allclose(shown, [0, 0, 100, 100, 100, 100, 0], atol=1e-6)


def test_a_still_camera_keeps_a_moving_robot_in_the_picture(humanoid, statue):
    thrown = {"gravity": 0, "pushes": [sim.Push((500, 0))], "fall": None}
    run = sim.Simulation(humanoid, statue(humanoid), **thrown).run(0.5)
    following = footage(run, 10)
    film = held_still(following, 1.0)
    assert np.ptp(film.targets, axis=0).max() == 0 < np.ptp(following.targets[:, 0])
    ahead = np.exp(1j * np.radians(film.azimuth))
    seen = (run.com[film.rows] - film.targets)[:, :2] @ (1, 1j) / ahead
    angles = np.degrees(np.angle(seen + film.distance * np.cos(np.radians(14))))
    assert np.abs(angles).max() < 15 < np.ptp(angles)


def test_without_opengl_video_says_what_to_install(ball_drop, tmp_path, monkeypatch):
    pytest.importorskip("imageio_ffmpeg")
    monkeypatch.setenv("MUJOCO_GL", "disable")
    with pytest.raises(MissingDependencyError, match="apt install libegl1"):
        views.write_video(ball_drop, tmp_path / "run.mp4")
    assert not list(tmp_path.iterdir())


def test_what_cannot_be_shown_is_refused(ball_drop, tmp_path):
    with pytest.raises(sf.InputError, match=r"\.mp4 or \.gif"):
        views.write_video(ball_drop, tmp_path / "run.avi")
    with pytest.raises(sf.InputError, match="holds no shapes"):
        views.Page("Replay").replay(pickle.loads(pickle.dumps(ball_drop)))


def test_heavy_meshes_are_coarsened_and_keep_their_form(g1):
    spec = g1.spec()
    spec.worldbody.add_body(name="surefoot/terrain")
    model = spec.compile()
    assert (model.geom_type == mujoco.mjtGeom.mjGEOM_MESH).any()
    full, light = (shapes(model, np.zeros((2, 2)), triangles=n) for n in (10**9, 50_000))
    assert (
        sum(len(s.faces) for s in full) > 200_000
        and 25_000 < sum(len(s.faces) for s in light) <= 50_000
    )
    for before, after in zip(full, light, strict=True):
        np.testing.assert_allclose(
            np.ptp(after.vertices, axis=0), np.ptp(before.vertices, axis=0), atol=0.02
        )
