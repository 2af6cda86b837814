"""`--video`, for every command that has it."""

from pathlib import Path
from typing import TYPE_CHECKING

from surefoot.cli import _output

if TYPE_CHECKING:
    from surefoot.sim import Recording


def check_video(path: Path | None) -> None:
    """Refuse a video that cannot be made, before the simulation that it would show."""
    if path is not None:
        from surefoot.views import check_filming

        check_filming(path)


def film(recording: "Recording", path: Path) -> Path:
    from surefoot.views import write_video

    with _output.progress("Filming", 1.0) as advance:
        return write_video(recording, path, progress=advance)
