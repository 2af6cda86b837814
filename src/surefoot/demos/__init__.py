"""The examples behind `surefoot demo`, written to be read, copied and changed.

Each is one module. The first line of its docstring is its summary, and its function `run` returns
a `Result` with a `Verdict`. `surefoot demo` passes `robot` when `--robot` is given, and `out`, the
demo's folder, to a `run` that has those parameters.
"""

from surefoot.demos._registry import Result
from surefoot.demos._verdict import Verdict

# isort: split
# For Surefoot's other packages. What is not in `__all__` is not public.
from surefoot.demos._registry import Demo as Demo
from surefoot.demos._registry import catalogue as catalogue
from surefoot.demos._registry import find as find

__all__ = ["Result", "Verdict"]
