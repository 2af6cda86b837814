"""Balance experiments that others can repeat: declared, run, stored, replayed and validated."""

from surefoot.studies._measured.compare import Agreement, Comparison, compare
from surefoot.studies._measured.fit import Fit, Parameter, fit
from surefoot.studies._measured.fit_file import fit_file
from surefoot.studies._measured.log import Log, read_log
from surefoot.studies._measured.signals import write_log
from surefoot.studies._run.replay import Replay
from surefoot.studies._run.run_study import run
from surefoot.studies._spec.study import Study
from surefoot.studies._store.results import Limit, Results

# isort: split
# For Surefoot's other packages. What is not in `__all__` is not public.
from surefoot.studies._analysis import statistics as statistics
from surefoot.studies._analysis.capture import Pendulum as Pendulum
from surefoot.studies._analysis.integrators import SIMULATORS as SIMULATORS
from surefoot.studies._analysis.integrators import Convergence as Convergence
from surefoot.studies._analysis.integrators import convergence as convergence
from surefoot.studies._analysis.measures import MEASURES as MEASURES
from surefoot.studies._analysis.statistics import Estimate as Estimate
from surefoot.studies._analysis.summary import FactorLevel as FactorLevel
from surefoot.studies._analysis.summary import Mask as Mask
from surefoot.studies._analysis.summary import Summary as Summary
from surefoot.studies._analysis.summary import written as written
from surefoot.studies._measured.fit_file import fit_declared as fit_declared
from surefoot.studies._measured.fit_file import log_format as log_format
from surefoot.studies._measured.signals import RESOLUTION as RESOLUTION
from surefoot.studies._run.job import environment as environment
from surefoot.studies._run.replay import importable as importable
from surefoot.studies._run.resume import declared_again as declared_again
from surefoot.studies._run.run_study import check_controllers as check_controllers
from surefoot.studies._spec.conditions import NAMED as NAMED
from surefoot.studies._spec.conditions import fields as fields
from surefoot.studies._spec.conditions import unit as unit
from surefoot.studies._spec.conditions import value_at as value_at
from surefoot.studies._spec.plan import IMPULSE as IMPULSE
from surefoot.studies._spec.study import locate_robot as locate_robot
from surefoot.studies._spec.study import read_toml as read_toml
from surefoot.studies._standard.figures import Figure as Figure
from surefoot.studies._standard.figures import Standings as Standings
from surefoot.studies._standard.trials import PARTS as PARTS
from surefoot.studies._standard.trials import standard_studies as standard_studies
from surefoot.studies._store.csv_writer import csv_bytes as csv_bytes
from surefoot.studies._store.results import robot_of as robot_of

__all__ = [
    "Agreement",
    "Comparison",
    "Fit",
    "Limit",
    "Log",
    "Parameter",
    "Replay",
    "Results",
    "Study",
    "compare",
    "fit",
    "fit_file",
    "read_log",
    "run",
    "write_log",
]
