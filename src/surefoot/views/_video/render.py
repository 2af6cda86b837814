"""The child process of `write_video`. With no argument, it only tries whether OpenGL can draw."""

import json
import sys
from pathlib import Path

import mujoco
import numpy as np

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
    data, frames = mujoco.MjData(model), dict(np.load("frames.npz"))
    width, height = model.vis.global_.offwidth, model.vis.global_.offheight
    if file.endswith(".gif"):
        coding = {"codec": "gif", "pix_fmt_out": "pal8", "quality": None}
        extra = ["-vf", _PALETTE]
    else:
        coding, extra = (
            {"codec": "libx264", "quality": None},
            ["-crf", "20", "-movflags", "+faststart"],
        )
    writer = imageio_ffmpeg.write_frames(
        file, (width, height), fps=rate, macro_block_size=1, output_params=extra, **coding
    )
    writer.send(None)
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
            writer.send(renderer.render())
            print("done", (index + 1) / len(frames["qpos"]), flush=True)
    writer.close()


if __name__ == "__main__":
    if sys.argv[1:]:
        _film(**json.loads(Path(sys.argv[1]).read_text()))
    else:
        _probe()
