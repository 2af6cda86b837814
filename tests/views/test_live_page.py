"""The live page's server, and the page itself in Chromium."""

import contextlib
import http.client
import json
import queue
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from unittest import mock

import numpy as np
import pytest

from surefoot.cli import main
from surefoot.views import Session, serve
from surefoot.views._live.scene import CAMERAS, FIELD_OF_VIEW

viser = pytest.importorskip("viser")
from websockets.exceptions import InvalidStatus  # noqa: E402
from websockets.sync.client import connect  # noqa: E402

# Software WebGL would take all the processor from the robot, so the page's drawing is muted.
MUTE = """
for (const name of ["drawElements", "drawArrays", "drawElementsInstanced", "clear"])
  WebGL2RenderingContext.prototype[name] = () => {};
window.requestAnimationFrame = (next) => setTimeout(() => next(performance.now()), 100);
window.cancelAnimationFrame = clearTimeout;
"""
# Each element of the page's own that is shown: whether all of it can be read, and where it is.
LAYOUT = """() => [...document.querySelectorAll("#panel, #panel *, #status, #status *, #keys")]
  .filter((each) => each.checkVisibility() && each.tagName !== "OPTION")
  .map((each) => {
    const box = each.getBoundingClientRect();
    const whole = box.left >= 0 && box.top >= 0 && box.right <= innerWidth
      && box.bottom <= innerHeight && parseFloat(getComputedStyle(each).fontSize) >= 11
      && each.scrollWidth <= each.clientWidth + 1 && each.scrollHeight <= each.clientHeight + 2;
    each.dataset.mark ??= Math.random();
    const fixed = each.matches("#panel :is(input, button, select, li)");
    return [whole || each.outerHTML.slice(0, 200), fixed && [each.dataset.mark, box.x, box.y]];
  })"""
PATIENCE = 120  # s


@pytest.fixture(scope="module")
def served(humanoid):
    """The session, and the port on which this process serves it."""
    session, ports, stop = Session(humanoid), queue.SimpleQueue(), threading.Event()
    options = {"host": "127.0.0.1", "port": 0, "stop": stop, "names": ["proxy.test"]}
    options["ready"] = lambda _, port: ports.put(port)
    thread = threading.Thread(target=serve, args=[session], kwargs=options)
    thread.start()
    try:
        yield session, ports.get(timeout=PATIENCE)
    finally:
        stop.set()
        thread.join()


@contextlib.contextmanager
def websocket(port, path, *, host=None, **options):
    """To this test's own server, whatever name it goes by."""
    with (
        socket.create_connection(("127.0.0.1", port)) as line,
        connect(
            f"ws://{host or '127.0.0.1'}:{port}{path}",
            sock=line,
            subprotocols=[f"viser-v{viser.__version__}"],
            max_size=None,
            max_queue=None,
            **options,
        ) as opened,
    ):
        yield opened


@pytest.mark.parametrize("path", ["/", "/controls"])
def test_pages_of_other_sites_are_refused(served, path):
    port = served[1]
    for host, origin in [
        (None, "https://other.test"),
        (None, f"http://127.0.0.1:{port + 1}"),
        (None, "null"),
        ("other.test", f"http://other.test:{port}"),  # a name that has been pointed at this machine
    ]:
        with (
            pytest.raises(InvalidStatus, match="403"),
            websocket(port, path, host=host, origin=origin),
        ):
            pass
    for host, origin in [("localhost", f"http://localhost:{port}"), (None, "https://proxy.test")]:
        with websocket(port, path, host=host, origin=origin) as own:
            assert own.recv(timeout=PATIENCE)


def test_the_page_cannot_be_framed_or_pointed_at_another_server(served):
    def get(path):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", served[1])) as line:
            line.request("GET", path)
            response = line.getresponse()
            response.read()
            return response

    assert get("/").getheader("Content-Security-Policy") == "frame-ancestors 'self'"
    assert get("/?websocket=ws://other.test").getheader("Location") == "/"


def test_a_share_request_opens_no_tunnel(served):
    import msgspec

    kind, answers = viser.ViserServer.__subclasses__()[0], queue.SimpleQueue()
    real = kind.request_share_url
    with (
        mock.patch("viser._viser.ViserTunnel", side_effect=AssertionError) as tunnel,
        mock.patch.object(kind, "request_share_url", lambda self: answers.put(real(self))),
        websocket(served[1], "/") as client,
    ):
        client.send(msgspec.msgpack.encode({"type": "ShareUrlRequest"}))
        assert answers.get(timeout=PATIENCE) is None
    assert not tunnel.called


def test_the_command_serves_its_policy_and_clip_until_ctrl_c(humanoid, statue_policy, tmp_path):
    row = np.concatenate([humanoid.stance[[0, 1, 2, 4, 5, 6, 3]], humanoid.stance[7:]])
    np.savetxt(tmp_path / "still.csv", [row] * 10, delimiter=",")
    extras = ["--policy", statue_policy(tmp_path), "--clip", tmp_path / "still.csv", "--rate", "30"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with socket.create_server(("127.0.0.1", 0)) as taken:
        busy = taken.getsockname()[1]
        command = [sys.executable, "-m", "surefoot", "live", "--port", str(busy), *extras]
        with subprocess.Popen([*command, "--terrain", "stairs"], **pipes) as process:
            try:
                assert f"Port {busy} is busy" in process.stdout.readline()
                port = int(re.search(r"http://127\.0\.0\.1:(\d+)", process.stdout.readline())[1])
                with websocket(port, "/controls") as first, websocket(port, "/controls") as second:
                    for message in ("{", "[]", json.dumps({"do": "keys", "held": ["forward"]})):
                        first.send(message)
                    while not (news := json.loads(second.recv(PATIENCE)))["values"]["forward"]:
                        pass
                    first.close()  # and its keys are let go
                    while json.loads(second.recv(PATIENCE))["values"]["forward"]:
                        pass
                    process.send_signal(signal.SIGINT)
                    _, errors = process.communicate(timeout=30)
            finally:
                process.kill()
    assert process.returncode == 0 and "Traceback" not in errors
    assert news["choices"]["controller"] == ["Humanoid", "Walker", "Policy still.onnx"]
    assert (news["values"]["clip"], news["values"]["view"]) == ("still.csv", "Side")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--host", "a..b"], "cannot listen on host 'a..b'"),
        (["--policy", "absent.onnx"], "absent.onnx: there is no such file"),
        (["--clip", "absent.csv"], "absent.csv: it cannot be read"),
        (["--rate", "30"], "--rate is that of a --clip"),
    ],
)
def test_what_cannot_be_served_is_refused_at_once(capsys, flags, cause):
    assert main(["live", *flags]) == 2
    assert cause in capsys.readouterr().err


# The page stays open from here on, and keeps the robot running.
@pytest.fixture(scope="module")
def opened(browser, served):
    page = browser.new_page(viewport={"width": 1100, "height": 700})
    page.set_default_timeout(PATIENCE * 1000)
    page.add_init_script(MUTE)
    page.goto(f"http://127.0.0.1:{served[1]}")
    page.locator("#root canvas").first.wait_for()
    yield page
    page.close()


@pytest.fixture
def page(opened, served):
    """With the robot at the start."""
    before = served[0].simulation
    tab(opened, "Drive")
    opened.locator("#panel").get_by_role("button", name="Reset").click()
    wait_for(lambda: served[0].simulation is not before and served[0].simulation.time > 0.3)
    says(opened, "Standing")
    return opened


def tab(page, name):
    page.get_by_role("tab", name=name).click()


def says(page, words):
    page.locator("#status").get_by_text(words).wait_for()


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def pixel(session, point):
    """Of a point in the frame of the robot's feet, in the chase view of a 770 x 700 canvas."""
    eye, aim = session.size * np.array(CAMERAS["Chase"])
    ahead = (aim - eye) / np.linalg.norm(aim - eye)
    right = np.cross(ahead, [0, 0, 1]) / np.hypot(*ahead[:2])
    x, y, depth = np.array([right, np.cross(ahead, right), ahead]) @ (point - eye)
    scale = 350 / np.tan(FIELD_OF_VIEW / 2) / depth
    return 385 + scale * x, 350 + scale * y


def test_a_negative_speed_typed_over_a_positive_one_walks_backward(page, served):
    assert page.title() == "humanoid · Surefoot live"
    box = page.get_by_label("Forward (m/s)")
    for typed, doing in (("0.7", "Walking forward"), ("-0.3", "Walking backward")):
        box.click()
        page.keyboard.type(typed, delay=150)  # slowly, so that news comes in between
        page.keyboard.press("Enter")
        says(page, doing)
    assert box.input_value() == "-0.3"
    wait_for(lambda: served[0].track.rates()[0] < -0.25)


def test_keys_drive_it_and_the_page_is_steady_and_legible_meanwhile(page, served):
    page.keyboard.down("w")
    says(page, "Walking forward")
    page.keyboard.down("ArrowLeft")
    says(page, "turning left")
    for name in ("Drive", "Body", "Scene", "Priorities"):
        tab(page, name)
        if name == "Priorities":
            page.locator("#ranks").get_by_text("Posture", exact=True).wait_for()
        before, start = page.evaluate(LAYOUT), served[0].simulation.time
        wait = 1.3 if name == "Priorities" else 0.3
        wait_for(lambda end=start + wait: served[0].simulation.time > end)
        after = page.evaluate(LAYOUT)
        assert {whole for whole, _ in before + after} == {True}
        assert [at for _, at in before if at] == [at for _, at in after if at] != []
    assert not page.get_by_text("Share").first.is_visible()
    page.evaluate("dispatchEvent(new Event('blur'))")  # another window would hear the keys go up
    says(page, "Standing")
    for key in ("w", "ArrowLeft"):
        page.keyboard.up(key)
    page.keyboard.press("Space")
    says(page, "Jumping")


def test_two_quick_clicks_each_act_as_clicked(page, served):
    with mock.patch.object(served[0], "push") as push:
        page.evaluate(
            """() => ["[data-way=Left]", "[data-way=Right]", "[data-name=paused]",
            "[data-way=Back]", "[data-name=paused]"
            ].forEach((each) => document.querySelector(each).click())"""
        )
        wait_for(lambda: push.call_count == 3)
    assert [call.args[1] for call in push.call_args_list] == [np.pi / 2, -np.pi / 2, np.pi]
    start = served[0].simulation.time
    wait_for(lambda: served[0].simulation.time > start + 0.3)
    assert not page.get_by_label("Pause").is_checked()


def test_the_mouse_drags_a_hand_places_an_obstacle_and_sets_a_goal(page, served):
    session = served[0]
    tab(page, "Body")
    page.get_by_label("Left hand").check()  # which the robot hides from the camera
    says(page, "Left hand: met")
    target, scale = session.held["left"], 0.35 * session.size

    def drag(start, end):
        page.mouse.move(*pixel(session, target + start))
        page.mouse.down()
        page.mouse.move(*pixel(session, target + end), steps=3)
        page.mouse.up()

    drag(*(0.65 * scale * np.array([0, np.cos(a), np.sin(a)]) for a in (0.4, 0.7)))  # along an arc
    wait_for(lambda: "left" in session.turned)
    drag([0.9 * scale, 0, 0], [0.9 * scale + 1, 0, 0])
    says(page, re.compile(r"Left hand: out of reach by 0\.[5-8]\d m"))
    page.get_by_label("Left hand").uncheck()

    page.keyboard.down("Shift")
    page.mouse.click(*pixel(session, np.array([1.0, 1.5, 0])))
    page.keyboard.up("Shift")
    wait_for(lambda: session.posts.placed)
    np.testing.assert_allclose(session.posts.discs()[0][:2], [1.0, 1.5], atol=0.1)
    page.mouse.click(*pixel(session, np.array([2.0, -1.0, 0])))
    says(page, "Walking to the goal")
    says(page, re.compile(r"1\.\d\d m to go"))
    np.testing.assert_allclose(session.goal, [2.0, -1.0, 0], atol=0.1)


def test_dragged_over_it_falls_to_the_ground_and_then_reset_is_offered(page, served):
    session, offer = served[0], page.locator("#fallen button")
    assert not offer.is_visible()
    page.get_by_label("Impulse").fill("999")
    page.keyboard.press("Enter")
    x, y = pixel(session, np.array([0, 0, 1.25 * session.size]))
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 370, y, steps=3)
    says(page, "Let go to shove it with")
    page.mouse.up()
    wait_for(lambda: session.pushed[1].any())
    assert session.pushed[1][1] < -abs(session.pushed[1][0]), "to the right of the picture"
    page.evaluate("[1, 2].forEach(() => document.querySelector('[data-way=Right]').click())")
    offer.wait_for()
    says(page, "Fallen")
    assert session.track.com[2] < 0.25 and page.get_by_label("Forward (m/s)").is_disabled()
    offer.click()
    says(page, "Standing")
    assert page.get_by_label("Forward (m/s)").is_enabled()
