"""Fixtures shared by all tests."""

import functools
import gc
import json
import os
import re
import shutil
import subprocess
import unicodedata
import warnings
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

import surefoot as sf

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    """Spare the garbage collector from searching all the imported libraries again and again."""
    gc.freeze()
    gc.set_threshold(10_000)


@pytest.fixture(scope="session")
def robots_folder():
    """The folder of makers' robot files, which holds an `index.json` describing each."""
    folder = os.environ.get("SUREFOOT_TEST_ROBOTS")
    if not folder:
        pytest.skip("set SUREFOOT_TEST_ROBOTS to a folder of makers' robot files")
    return Path(folder)


@pytest.fixture(scope="session")
def policies_folder():
    """The folder of published G1 policies, one in each folder within it."""
    folder = os.environ.get("SUREFOOT_TEST_POLICIES")
    if not folder:
        pytest.skip("set SUREFOOT_TEST_POLICIES to a folder of published policies")
    return Path(folder)


@pytest.fixture(scope="session")
def write_network():
    """`write_network(path, weights)` saves the ONNX network `actions = obs @ weights`."""
    onnx = pytest.importorskip("onnx")

    def write(path, weights, *, metadata=None, external=False):
        ports = [
            [onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, size])]
            for name, size in zip(("obs", "actions"), weights.shape, strict=True)
        ]
        node = onnx.helper.make_node("MatMul", ["obs", "weights"], ["actions"])
        tensor = onnx.numpy_helper.from_array(weights.astype("float32"), "weights")
        graph = onnx.helper.make_graph([node], "linear", *ports, [tensor])
        opset = onnx.helper.make_opsetid("", 17)
        model = onnx.helper.make_model(graph, opset_imports=[opset], ir_version=9)
        onnx.helper.set_model_props(model, metadata or {})
        path.parent.mkdir(parents=True, exist_ok=True)
        data = path.with_name(f"{path.name}.data")
        data.unlink(missing_ok=True)
        onnx.save(model, path, save_as_external_data=external, location=data.name, size_threshold=0)
        return path

    return write


@pytest.fixture(scope="session")
def statue_policy(humanoid, write_network):
    """`statue_policy(folder)` saves a policy that holds the built-in robot in its stance."""
    names = humanoid.joint_names
    pose = humanoid.stance[[humanoid.model.joint(name).qposadr[0] for name in names]]

    def write(folder, *, gain=0.01):
        network = write_network(
            folder / "still.onnx", np.full((6, len(names)), gain), external=True
        )
        network.with_suffix(".toml").write_text(
            f"default_pose = {pose.tolist()}\nstiffness = 3000\ndamping = 60\naction_scale = 0.1\n"
            "terms = { base_ang_vel = 1, velocity_commands = 1 }"
        )
        return network

    return write


@pytest.fixture(scope="session")
def robot_file(robots_folder):
    """`robot_file("g1")` is the path of the first file listed under that name."""
    index = json.loads((robots_folder / "index.json").read_text())
    return lambda name: robots_folder / next(row["path"] for row in index if row["name"] == name)


@pytest.fixture(scope="session")
def load_robot(request):
    """`load_robot("g1")` or `load_robot("builtin")`, loaded once for the whole run."""

    @functools.cache
    def load(name):
        if name == "builtin":
            return sf.Robot.builtin()
        with warnings.catch_warnings(action="ignore", category=sf.robot.ModelWarning):
            return sf.Robot.load(request.getfixturevalue("robot_file")(name))

    return load


@pytest.fixture(scope="session")
def humanoid(load_robot):
    return load_robot("builtin")


@pytest.fixture(scope="session")
def g1(load_robot):
    return load_robot("g1")


@pytest.fixture(scope="session")
def statue():
    """`statue(robot)` is a controller that holds the stance with stiff position servos."""

    class Statue:
        def __init__(self, robot):
            joints = [robot.model.joint(name).qposadr[0] for name in robot.joint_names]
            self.command = sf.Command(
                0 * robot.stance[joints],
                position=robot.stance[joints],
                stiffness=60 * robot.mass,
                damping=robot.mass,
            )

        def step(self, state):
            return self.command

    return Statue


@pytest.fixture
def undrawn(monkeypatch):
    """Plots are made, but not turned into pixels: for pages that another test draws."""
    monkeypatch.setattr("surefoot.views._style.png", lambda figure: (b"", 1.0))
    monkeypatch.setattr("surefoot.views._report.page.narrowed", lambda figure: figure)


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium, drawing WebGL in software."""
    playwright = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("install Chromium to test pages in a browser")
    quiet = ["background-networking", "component-update", "sync", "quic"]
    flags = ["--enable-unsafe-swiftshader", *(f"--disable-{name}" for name in quiet)]
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=flags)


_ON_SCREEN = """() => {
  document.querySelectorAll("details").forEach((each) => (each.open = true));
  const all = (selector) => [...document.querySelectorAll(selector)].filter((e) => e.clientWidth);
  return {
    cut: all("body *").filter((each) => each.getBoundingClientRect().right > innerWidth
      || each.scrollWidth > each.clientWidth + 1).map((each) => each.outerHTML.slice(0, 99)),
    scales: all("img").map((each) => each.clientWidth / each.naturalWidth),
    plots: all(".plot").length,
    words: [...document.querySelectorAll("h1, h2, p, pre, dt, dd, summary, td")]
      .map((each) => each.textContent),
  };
}"""


@pytest.fixture
def open_page(browser):
    """`open_page(path)` shows a report, paused and offline, on a phone unless told otherwise."""
    contexts, problems = [], []

    def show(path, *, before=None, **options):
        phone = {"viewport": {"width": 390, "height": 800}, "reduced_motion": "reduce"}
        contexts.append(browser.new_context(offline=True, **phone | options))
        page = contexts[-1].new_page()
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("requestfailed", lambda request: problems.append(request.url))
        if before:
            before(page)
        page.goto(Path(path).as_uri())
        page.locator(".replay:not([data-state])").first.wait_for(state="detached")
        return page

    yield show
    for context in contexts:
        context.close()
    assert not problems


@pytest.fixture
def printed(tmp_path):
    """`printed(page)` is the path of the PDF that it prints on A4."""
    if shutil.which("pdftotext") is None:
        pytest.skip("install Poppler's tools to read printed pages")

    def to_pdf(page):
        page.pdf(path=tmp_path / "printed.pdf", format="A4")
        return tmp_path / "printed.pdf"

    return to_pdf


@pytest.fixture
def assert_nothing_lost(open_page, printed):
    """On a phone and on paper. It returns the page, open in the browser."""

    def check(path):
        page = open_page(path)
        command = ["pdftotext", "-raw", "-enc", "UTF-8", printed(page), "-"]
        paper = subprocess.run(command, capture_output=True, check=True).stdout.decode()
        paper = re.sub(r"[\s-]", "", unicodedata.normalize("NFKC", paper))
        seen = page.evaluate(_ON_SCREEN)
        assert not seen["cut"] and len(seen["scales"]) >= seen["plots"]
        assert all(9 / 72 * 160 * scale >= 9 for scale in seen["scales"])  # px of a 9 pt letter
        words = unicodedata.normalize("NFKC", " ".join(seen["words"])).replace("-", "").split()
        assert len(words) > 30 and not [word for word in words if word not in paper]
        return page

    return check
