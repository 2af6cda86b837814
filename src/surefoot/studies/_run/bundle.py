"""A study with all its files, for a machine that shares no disk with this one."""

import pickle
from dataclasses import dataclass, replace
from pathlib import Path

from surefoot.errors import InputError
from surefoot.studies._run import package
from surefoot.studies._run.job import Job
from surefoot.studies._run.model_hash import model_difference, physics_hashes
from surefoot.studies._run.overlay import Sources
from surefoot.studies._spec.code import unpack


@dataclass(frozen=True)
class Bundle:
    """What travels.

    Attributes:
        job: The pickled `Job`, whose robot carries its collision meshes.
        sources: Where the controllers' files are on the machine that runs the study.
        code: The stored copy of those files, by their names.
        physics: The hashes that the robot must have on arrival.
    """

    job: bytes
    sources: Sources
    code: dict[str, bytes]
    physics: dict[str, str]

    @classmethod
    def of(cls, job: Job, sources: Sources) -> "Bundle":
        code = {name: Path(sources.copy or "", name).read_bytes() for name in sources.origins}
        return cls(pickle.dumps(job), sources, code, physics_hashes(job.robot))

    def open(self, folder: Path) -> package.Package:
        """Write its files into an empty folder."""
        unpack(self.code, folder)
        job = pickle.loads(self.job)
        if found := model_difference({"physics": self.physics}, job.robot):
            raise InputError(
                f"a worker makes of the robot {found}. "
                "Install the same Surefoot and MuJoCo on it as here"
            )
        return package.pack(job, replace(self.sources, copy=str(folder)))
