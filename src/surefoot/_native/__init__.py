"""The compiled core, in the fastest of the installed builds that this processor can run.

An install from source has one build, for the machine that compiled it. A distributed x86-64 wheel
has one with AVX2 and one without. `SUREFOOT_CORE=baseline` in the environment prefers the second,
where it is installed. The path of another build of `_baseline`, such as one with sanitizers, loads
that one.
"""

import importlib
import importlib.util
import os
from typing import Any


def installed_builds() -> list[str]:
    """Of `_avx2` and `_baseline`."""
    builds = ("_avx2", "_baseline")
    return [name for name in builds if importlib.util.find_spec(f"{__name__}.{name}")]


def _runs_avx2() -> bool:
    return bool(importlib.import_module(f"{__name__}._processor").runs_avx2)


def _choose(builds: list[str], plain: bool) -> str:
    if "_avx2" in builds and not (plain and "_baseline" in builds) and _runs_avx2():
        return "_avx2"
    if "_baseline" in builds:
        return "_baseline"
    if builds:
        raise ImportError(
            "Surefoot's core was compiled for a processor with AVX2 and FMA, which this one lacks. "
            "Install Surefoot again on this machine, or compile it for all processors with "
            "`pip install . -C cmake.define.SUREFOOT_PORTABLE=ON`."
        )
    raise ImportError("Surefoot's core is not compiled. In its checkout, run `pip install .`")


def _load() -> Any:
    chosen = os.environ.get("SUREFOOT_CORE", "")
    if chosen in ("", "baseline"):
        return importlib.import_module(f"{__name__}.{_choose(installed_builds(), bool(chosen))}")
    spec = importlib.util.spec_from_file_location(f"{__name__}._baseline", chosen)
    if spec is None or spec.loader is None:
        raise ImportError(f"SUREFOOT_CORE must be 'baseline' or a built module, not {chosen!r}")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


core = _load()
