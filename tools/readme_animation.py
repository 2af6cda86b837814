"""Film the README's animation: `python tools/readme_animation.py [FILE]`.

The built-in humanoid walks, runs, takes a shove that it is not told of, jumps, squats and reaches.
It exits with 1 if the robot falls or leaves any of that out, or if the film is too large.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import imageio_ffmpeg

import surefoot as sf
from surefoot import sim, views

LARGEST = 3_000_000  # bytes
SHOVE = (35, 25)  # N s, across the camera's view


def simulate() -> sim.Recording:
    robot = sf.Robot.builtin()
    body = sf.Humanoid(robot)
    simulation = sim.Simulation(robot, body)

    body.set_velocity(forward=0.9)
    simulation.run(1.5)
    body.set_velocity(forward=2.6)
    simulation.run(3.5)
    body.set_velocity()
    simulation.run(6, until=lambda time: body.status.phase == "standing")

    simulation.push(sim.Push(SHOVE))
    simulation.run(0.5)
    simulation.run(6, until=lambda time: body.status.phase == "standing")
    simulation.run(0.9)
    body.jump(height=0.2, forward=0.4)
    simulation.run(6, until=lambda time: body.status.mode == "jumping")
    simulation.run(4, until=lambda time: body.status.mode == "free")

    body.set_posture(crouch=0.3)
    body.reach(left=(0.5, 0.2, 0.55), right=(0.5, -0.2, 0.55), frame="heading")
    simulation.run(1.4)
    body.set_posture(crouch=0)
    body.reach(left=(0.45, 0.3, 1.55), right=(0.4, -0.45, 1.15), frame="heading")
    return simulation.run(1.6)


def film(run: sim.Recording, target: Path) -> None:
    """As WebP: a GIF of a moving floor is several times as large."""
    with tempfile.TemporaryDirectory() as folder:
        video = views.write_video(run, Path(folder, "film.mp4"), size=(640, 360), rate=25)
        coding = ["-vcodec", "libwebp_anim", "-quality", "55", "-loop", "0", "-f", "webp"]
        ffmpeg = [imageio_ffmpeg.get_ffmpeg_exe(), "-y", "-v", "error"]
        subprocess.run([*ffmpeg, "-i", video, *coding, target], check=True)


if __name__ == "__main__":
    run = simulate()
    if run.failed:
        sys.exit(f"The run failed at {run.end_time:.1f} s: {run.reason}")
    if missing := {"leg_bending", "bounce", "push_off", "rising"} - set(run.phase):
        sys.exit(f"The run lacks these phases: {', '.join(sorted(missing))}")
    usual = Path(__file__).parents[1] / "docs" / "assets" / "humanoid.webp"
    target = Path(sys.argv[1]) if sys.argv[1:] else usual
    film(run, target)
    print(f"{target}: {run.end_time:.1f} s, {target.stat().st_size / 1e6:.2f} MB")
    sys.exit(target.stat().st_size > LARGEST)
