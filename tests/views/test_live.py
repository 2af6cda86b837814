import re
import signal
import socket
import subprocess
import sys

import numpy as np
import pytest

import surefoot as sf
from surefoot.cli import main
from surefoot.views._live.overlays import segments
from surefoot.views._live.session import Session
from surefoot.views._live.status import levels

pytest.importorskip("viser")

# Software WebGL would take all the processor from the robot, so the page's drawing is muted.
MUTE = """
for (const name of ["drawElements", "drawArrays", "drawElementsInstanced", "clear"])
  WebGL2RenderingContext.prototype[name] = () => {};
window.requestAnimationFrame = (next) => setTimeout(() => next(performance.now()), 100);
window.cancelAnimationFrame = clearTimeout;
"""


def advance(session, seconds):
    end = session.simulation.time + seconds
    while session.simulation.time < end:
        assert session.advance(), session.simulation.reason


def test_overlays_of_a_standing_robot_lie_between_its_feet(humanoid):
    session = Session(humanoid)
    advance(session, 0.6)
    lines = segments(session)
    corners = np.concatenate(
        [
            sole.xpos[:2] + foot.polygon
            for sole, foot in zip(session.soles, humanoid.feet, strict=True)
        ]
    )
    outline = lines["Support polygon"][:, 0, :2]
    np.testing.assert_allclose(np.ptp(outline, axis=0), np.ptp(corners, axis=0), atol=2e-3)
    for name in ("ZMP", "Capture point", "Centre of mass"):
        np.testing.assert_allclose(lines[name][-1, 0, :2], session.com[:2], atol=0.02)
    assert "Next foothold" not in lines

    session.steer(0.4, 0, 0)
    while session.walker.status.foothold is None:
        advance(session, 0.01)
    assert segments(session)["Next foothold"][-1, 0, 0] > 0.02
    assert "Push" not in lines
    session.push(5, np.pi / 2)
    tail, tip = segments(session)["Push"][0]
    np.testing.assert_allclose((tip - tail) / np.linalg.norm(tip - tail), [0, 1, 0], atol=0.05)
    advance(session, 0.5)
    assert "Push" not in segments(session)


def test_the_panel_tells_a_blocked_task_from_one_that_trades_with_its_peers(humanoid):
    session = Session(humanoid, body=sf.Walker)
    advance(session, 0.1)
    assert "trades" in levels(session) and "blocked" not in levels(session)
    session.push(60, np.pi / 2)
    seen = ""
    while "blocked by" not in seen:
        advance(session, 0.02)
        seen = levels(session)
        assert session.simulation.time < 1


def test_a_held_hand_follows_its_target_and_a_ray_sets_a_goal(humanoid):
    session = Session(humanoid)
    advance(session, 0.2)
    session.held["left"] = target = session.hold("left") + np.array([0.2, 0, 0.2])
    advance(session, 1.5)
    hand = session.simulation.data.site(humanoid.hands[0].site).xpos
    np.testing.assert_allclose(hand, session.anchor + target, atol=0.03)
    assert not session.walker.status.held_back
    session.release("left")

    assert not session.send(np.array([2.0, 0, session.com[2]]), np.array([-1.0, 0, 0]))
    assert not session.send(np.array([2.0, 0, 1]), np.array([0, 0, 1.0]))
    assert session.send(np.array([3.0, 0, 2]), np.array([-1, 0, -1]) / np.sqrt(2))
    np.testing.assert_allclose(session.goal, [1, 0, 0], atol=1e-9)


@pytest.fixture
def served():
    """`surefoot live`, asked for a port that is taken. It yields the process and its address."""
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        command = [sys.executable, "-m", "surefoot", "live", "--port", str(port)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, **pipes) as process:
            try:
                assert f"Port {port} is busy" in process.stdout.readline()
                yield process, re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())[0]
            finally:
                process.kill()


def test_the_page_steers_the_robot(browser, served):
    process, address = served

    def visit():
        page = browser.new_page(viewport={"width": 1000, "height": 700})
        page.set_default_timeout(120_000)
        page.add_init_script(MUTE)
        page.goto(address)
        page.get_by_text("standing").wait_for()
        return page

    def enter(page, label, value):
        row = page.get_by_text(label).locator("xpath=ancestor::*[.//input][1]")
        row.get_by_role("textbox").fill(value)

    def wait_until(page, reading, condition):
        page.wait_for_function(f"+document.getElementById('{reading}')?.textContent {condition}")

    page = visit()
    page.get_by_text("torque limits met").wait_for()
    for half_typed in ("0", "1.2"):
        enter(page, "Foot height", half_typed)
    enter(page, "Forward (m/s)", "0.5")
    wait_until(page, "x", "> 0.3")
    enter(page, "Impulse (N s)", "85")
    for _ in range(6):
        page.get_by_role("button", name="Left", exact=True).dispatch_event("click")
    page.get_by_text("Press Reset").wait_for()
    page.get_by_role("button", name="Reset").click()
    wait_until(page, "x", "< 0.1")

    page.close()
    page = visit()
    page.mouse.click(520, 600)
    page.get_by_text("Going to the goal").wait_for()
    wait_until(page, "x", "> 0.15")
    page.get_by_label("Pause").click()
    page.get_by_text("paused", exact=True).wait_for()

    process.send_signal(signal.SIGINT)
    _, errors = process.communicate(timeout=30)
    assert process.returncode == 0 and "Traceback" not in errors


def test_an_address_that_cannot_be_listened_on_is_refused(capsys):
    assert main(["live", "--host", "a..b"]) == 2
    assert "cannot listen on host 'a..b'" in capsys.readouterr().err
