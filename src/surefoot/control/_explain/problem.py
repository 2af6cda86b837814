"""One tick's problem, as numbers that need neither the robot nor the controller."""

import functools
import json
import os
import zipfile
from dataclasses import asdict, dataclass, fields
from pathlib import Path

import numpy as np

from surefoot.control._explain.analysis import explain
from surefoot.control._explain.report import Report
from surefoot.control._explain.rows import Block, Rows
from surefoot.errors import InputError

FORMAT, VERSION = "surefoot-tick", 2  # version 1's blocks have no `out_of_reach` or `excess`


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Problem(Rows):
    """The hierarchy that a controller solved on one tick. Get it from `Command.problem`.

    Attributes:
        status: The command's.
        qpos: (nq,) the state's positions.
        qvel: (nv,) its velocities.
        joint_names: The order of the torques.
        x: (unknowns,) the answer that the controller found for `levels`.
    """

    @functools.cached_property
    def report(self) -> Report:
        """Which tasks were met, and why the others were not."""
        return explain(self)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write it as a NumPy archive, under exactly this name."""
        values = {each.name.lstrip("_"): getattr(self, each.name) for each in fields(self)}
        arrays = {name: each for name, each in values.items() if isinstance(each, np.ndarray)}
        header = {name: each for name, each in values.items() if name not in arrays}
        text = json.dumps({"format": FORMAT, "version": VERSION, **header}, default=asdict)
        with Path(path).open("wb") as file:
            np.savez_compressed(file, allow_pickle=False, header=np.array(text), **arrays)
        return Path(path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Problem":
        """Read what `save` wrote, in this release or an earlier one."""
        try:
            with np.load(path, allow_pickle=False) as archive:
                values = {**json.loads(str(archive["header"])), **archive}
            if values["format"] != FORMAT:
                raise KeyError("format")
            if values["version"] <= VERSION:
                values["blocks"] = [Block(**each) for each in values["blocks"]]
                return cls(**{each.name: values[each.name.lstrip("_")] for each in fields(cls)})
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror or error}") from None
        except (EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile):
            raise InputError(f"{path} is not a tick's problem that Surefoot saved") from None
        raise InputError(f"{path} has format version {values['version']}: upgrade Surefoot")

    def __repr__(self) -> str:
        return f"<Problem of {len(self._A)} rows in {len(self._sizes)} levels>"
