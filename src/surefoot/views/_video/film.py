"""Films of a run. They are drawn in a child process, which may try each OpenGL back end afresh."""

import functools
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import mujoco
import numpy as np

from surefoot._arguments import number, optional_module
from surefoot._saving import SIGNATURE, write_whole
from surefoot.errors import InputError, MissingDependencyError, SurefootError
from surefoot.sim import TERRAIN, Recording, compile_quietly
from surefoot.views._camera import ELEVATION, FIELD_OF_VIEW, footage, held_still
from surefoot.views._shapes import scene_of

# By suffix: the size in pixels and the frames a second. GIF counts time in hundredths of a second.
_FORMATS = {".mp4": ((960, 540), 30.0), ".gif": ((480, 360), 20.0)}
_RENDERER = [sys.executable, "-P", str(Path(__file__).with_name("render.py"))]
_SKY = [0.93, 0.95, 0.97]
_TILE = 0.5  # m


def write_video(
    recording: Recording,
    path: str | os.PathLike[str],
    *,
    size: tuple[int, int] | None = None,
    rate: float | None = None,
    follow: bool = True,
    progress: Callable[[float], object] | None = None,
) -> Path:
    """Film a run that was simulated in this process, with a camera that follows its robots.

    It needs the `video` extra and OpenGL, but no screen.

    Args:
        recording: The run.
        path: Ends in .mp4 or .gif. Its folder is made if need be.
        size: (width, height) in pixels, each at most 4096: 960 by 540 for MP4, 480 by 360 for GIF.
        rate: Frames a second: 30 for MP4, 20 for GIF.
        follow: If false, the camera stays where it sees the whole run. A GIF is then much smaller.
        progress: Called now and then with the share that is done.

    Raises:
        MissingDependencyError: The extra or OpenGL is absent. It says what to install.
    """
    target = Path(path)
    check_filming(target)
    usual_size, usual_rate = _FORMATS[target.suffix.lower()]
    # H.264 wants even sides.
    sides = [
        2 * round(number("size", n, at_least=16, at_most=4096) / 2) for n in size or usual_size
    ]
    rate = number("rate", usual_rate if rate is None else rate, above=0, at_most=240)
    film = footage(recording, rate)
    arrow_scale = film.distance
    if not follow:
        film = held_still(film, sides[0] / sides[1])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        mujoco.mj_saveModel(_staged(recording, sides, film.distance), str(folder / "scene.mjb"))
        np.savez(
            folder / "frames.npz",
            qpos=recording.scene_qpos[film.rows],
            targets=film.targets,
            com=recording.com[film.rows],
            pushes=film.pushes,
        )
        made = folder / f"film{target.suffix.lower()}"
        view = film.distance, film.azimuth, ELEVATION
        job = {"file": made.name, "rate": rate, "view": view, "arrow_scale": arrow_scale}
        (folder / "job.json").write_text(json.dumps(job))
        _render(folder, progress)
        target.parent.mkdir(parents=True, exist_ok=True)
        write_whole(target, _signed(made.read_bytes()))
    return target


def _signed(film: bytes) -> bytes:
    """With a mark at its end that players skip: a GIF's comment, or an MP4's `free` box."""
    if film.startswith(b"GIF"):
        return film[:-1] + b"\x21\xfe" + bytes([len(SIGNATURE)]) + SIGNATURE + b"\0;"
    return film + (8 + len(SIGNATURE)).to_bytes(4, "big") + b"free" + SIGNATURE


def check_filming(path: Path) -> None:
    """Raise whatever would stop a film being written to `path`."""
    if path.suffix.lower() not in _FORMATS or path.is_dir():
        raise InputError(f"a video must be a file whose name ends in .mp4 or .gif, not {path}")
    folder = next(each for each in path.absolute().parents if each.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"cannot write {path}: {folder} is not a folder that may be written to")
    optional_module("imageio_ffmpeg", extra="video")
    _back_end(os.environ.get("MUJOCO_GL", ""))


@functools.cache
def _back_end(chosen: str) -> str:
    """The first value of MUJOCO_GL that can draw here: the user's, or else each in turn."""
    usual = ["egl", "osmesa", "glfw"] if sys.platform == "linux" else [""]
    for name in [chosen] if chosen else usual:
        probe = subprocess.run(_RENDERER, env=_environment(name), capture_output=True, check=False)
        if probe.returncode == 0:
            return name
    cause = f"MUJOCO_GL={chosen} cannot draw here" if chosen else "none was found"
    raise MissingDependencyError(
        f"video needs OpenGL, and {cause}. On Debian or Ubuntu, with or without a screen, run: "
        "sudo apt install libegl1 libgl1-mesa-dri (or libosmesa6), and leave MUJOCO_GL unset. "
        "Reports and their 3D replays work without it."
    )


def _environment(back_end: str) -> dict[str, str]:
    environment = {**os.environ, "MUJOCO_GL": back_end}
    environment.pop("PYOPENGL_PLATFORM", None)  # MuJoCo sets it to suit the back end
    return environment


def _render(folder: Path, progress: Callable[[float], object] | None) -> None:
    environment = _environment(_back_end(os.environ.get("MUJOCO_GL", "")))
    log = folder / "errors.txt"
    with (
        log.open("wb") as errors,
        subprocess.Popen(
            [*_RENDERER, "job.json"],
            cwd=folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=errors,
        ) as child,
    ):
        try:
            for line in child.stdout or ():
                if progress is not None and line.startswith(b"done "):
                    progress(float(line[5:]))
        except BaseException:
            child.kill()
            raise
    if child.returncode:
        last = log.read_text(errors="replace").strip().rpartition("\n")[2]
        raise SurefootError(f"drawing the video failed: {last or f'status {child.returncode}'}")


def _staged(recording: Recording, size: list[int], distance: float) -> mujoco.MjModel:
    """The scene with a sky, a tiled ground and a sun, which the renderer moves along."""
    spec = scene_of(recording).spec()
    texture, builtin = mujoco.mjtTexture, mujoco.mjtBuiltin
    sky = {"rgb1": _SKY, "rgb2": _SKY, "width": 16, "height": 96}
    spec.add_texture(
        name="surefoot/sky", type=texture.mjTEXTURE_SKYBOX, builtin=builtin.mjBUILTIN_FLAT, **sky
    )
    tiles = {"rgb1": [1.0] * 3, "rgb2": [0.94] * 3, "width": 256, "height": 256}
    spec.add_texture(
        name="surefoot/tiles", type=texture.mjTEXTURE_2D, builtin=builtin.mjBUILTIN_CHECKER, **tiles
    )
    ground = spec.add_material(
        name="surefoot/ground", texuniform=True, texrepeat=[1 / _TILE] * 2, specular=0
    )
    ground.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = "surefoot/tiles"
    for geom in spec.body(TERRAIN).geoms:
        geom.material = ground.name
    for light in spec.lights:
        spec.delete(light)
    spec.worldbody.add_light(
        type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL, diffuse=[0.5] * 3, specular=[0.15] * 3
    )
    spec.stat.extent = distance
    visual = spec.visual
    visual.global_.offwidth, visual.global_.offheight = size
    visual.global_.fovy = FIELD_OF_VIEW
    visual.headlight.ambient, visual.headlight.diffuse = [0.5] * 3, [0.3] * 3
    visual.headlight.specular = [0.05] * 3
    visual.quality.shadowsize = 2048
    visual.map.shadowclip, visual.map.znear = 0.5, 0.05
    visual.map.fogstart, visual.map.fogend = 1.3, 4.5
    visual.rgba.fog = [*_SKY, 1]
    return compile_quietly(spec)
