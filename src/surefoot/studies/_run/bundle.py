"""A study with all its files, for a machine that shares no disk with this one."""

import pickle
from dataclasses import dataclass
from pathlib import Path

from surefoot.errors import InputError
from surefoot.studies._run import package
from surefoot.studies._spec.code import unpack
from surefoot.studies._spec.study import Study


@dataclass(frozen=True)
class Bundle:
    """What travels.

    Attributes:
        job: The pickled `Job`, whose robot carries its collision meshes.
        code: The controllers' files, by their paths.
        model: The hash that the robot must have on arrival.
    """

    job: bytes
    code: dict[str, bytes]
    model: str

    @classmethod
    def of(cls, study: Study) -> "Bundle":
        return cls(
            pickle.dumps(package.job_of(study)),
            {name: path.read_bytes() for name, path in study._files.items()},
            package.model_hash(study.robot),
        )

    def open(self, folder: Path) -> package.Package:
        """Write its files into an empty folder."""
        unpack(self.code, folder)
        job = pickle.loads(self.job)
        if package.model_hash(job.robot) != self.model:
            raise InputError(
                "a worker builds a different model of the robot. "
                "Install the same Surefoot and MuJoCo on it as here"
            )
        return package.pack(job, [folder])
