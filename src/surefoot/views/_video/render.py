"""The child process of `write_video`. With no argument, it only tries whether OpenGL can draw."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import mujoco
import numpy as np

_H264 = "-vcodec libx264 -pix_fmt yuv420p -crf 20 -movflags +faststart"
_PALETTE = "split[a][b];[a]palettegen=max_colors=96[p];[b][p]paletteuse=dither=none"


def _probe() -> None:
    with mujoco.Renderer(mujoco.MjSpec().compile(), 16, 16) as renderer:
        renderer.render()


def _add_arrow(scene: mujoco.MjvScene, com: np.ndarray, push: np.ndarray, scale: float) -> None:
    """Show a push, given as a share of the robot's weight."""
    strength = np.linalg.norm(push)
    if strength < 0.002:
        return
    way = scale * push / strength
    tip, length = com - 0.07 * way, np.clip(0.3 * strength, 0.08, 0.2)
    geom, arrow = scene.geoms[scene.ngeom], mujoco.mjtGeom.mjGEOM_ARROW
    color = np.array([0.85, 0.25, 0.15, 1], dtype=np.float32)
    mujoco.mjv_initGeom(geom, arrow, np.zeros(3), np.zeros(3), np.zeros(9), color)
    # MuJoCo draws an arrow only half as long as its connector.
    mujoco.mjv_connector(geom, arrow, 0.007 * scale, tip - length * way, tip + length * way)
    scene.ngeom += 1


def _film(file: str, rate: float, view: list[float], arrow_scale: float) -> None:
    """`view` is the camera's distance, azimuth and elevation."""
    import imageio_ffmpeg

    model = mujoco.MjModel.from_binary_path("scene.mjb")
    width, height = model.vis.global_.offwidth, model.vis.global_.offheight
    coding = f"-vcodec gif -pix_fmt pal8 -vf {_PALETTE}" if file.endswith(".gif") else _H264
    source = f"-f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {rate:g} -i -"
    words = [imageio_ffmpeg.get_ffmpeg_exe(), *f"-y -v error {source} -an {coding}".split(), file]
    # Its writer in imageio-ffmpeg never looks at how ffmpeg ended.
    log = Path("ffmpeg.txt")
    with (
        log.open("wb") as errors,
        subprocess.Popen(words, stdin=subprocess.PIPE, stderr=errors) as ffmpeg,
    ):
        assert ffmpeg.stdin
        try:
            for picture in _pictures(model, view, arrow_scale):
                ffmpeg.stdin.write(picture.tobytes())
            whole = True
        except BrokenPipeError:
            whole = False
        ffmpeg.communicate()
    if ffmpeg.returncode or not whole or not Path(file).exists():
        said = " ".join(log.read_text(errors="replace").split())[-300:]
        sys.exit(f"ffmpeg ended with status {ffmpeg.returncode} and no whole film. {said}")


def _pictures(model: mujoco.MjModel, view: list[float], arrow_scale: float) -> Iterator[np.ndarray]:
    data, frames = mujoco.MjData(model), dict(np.load("frames.npz"))
    width, height = model.vis.global_.offwidth, model.vis.global_.offheight
    camera = mujoco.MjvCamera()
    camera.distance, camera.azimuth, camera.elevation = view
    bearing = np.radians(camera.azimuth) + 3.9
    sun = np.array([0.58 * np.cos(bearing), 0.58 * np.sin(bearing), 0.81])
    options = mujoco.MjvOption()
    options.sitegroup[:] = 0
    with mujoco.Renderer(model, height, width) as renderer:
        renderer.scene.flags[mujoco.mjtRndFlag.mjRND_FOG] = True
        renderer.scene.flags[mujoco.mjtRndFlag.mjRND_REFLECTION] = False
        for index, (qpos, target) in enumerate(zip(frames["qpos"], frames["targets"], strict=True)):
            data.qpos[:], camera.lookat[:] = qpos, target
            mujoco.mj_kinematics(model, data)
            data.light_xpos[:], data.light_xdir[:] = target + camera.distance * sun, -sun
            renderer.update_scene(data, camera, options)
            _add_arrow(renderer.scene, frames["com"][index], frames["pushes"][index], arrow_scale)
            yield renderer.render()
            print("done", (index + 1) / len(frames["qpos"]), flush=True)


if __name__ == "__main__":
    if sys.argv[1:]:
        _film(**json.loads(Path(sys.argv[1]).read_text()))
    else:
        _probe()
