#!/bin/sh
# Runs the solver's and the controller's property tests under ASan and UBSan (GCC, Linux).
# Usage, from the checkout: tools/sanitize.sh PYTHON [pytest arguments]
# That Python needs the test dependencies, and cmake, ninja, nanobind and cmeel-eigen.
set -eu
python=$("$1" -c 'import sys; print(sys.executable)')
shift
PATH=$(dirname "$python"):$PATH
build=${SANITIZE_BUILD:-build/sanitize}

cmake -S . -B "$build" -G Ninja -DCMAKE_BUILD_TYPE=Debug -DSUREFOOT_SANITIZE=ON \
  -DSUREFOOT_COMPILE_PYTHON=OFF -DPython_EXECUTABLE="$python" >/dev/null
cmake --build "$build" --target _baseline

# The instruction sets differ only in cpp/hierarchy/lanes.hpp, so the baseline stands for the two.
export SUREFOOT_CORE="$(ls "$build"/_baseline.*.so)"
# Python is not built with ASan, so its runtime must be loaded first. Python leaks by design.
compiler=${CXX:-c++}
export LD_PRELOAD="$($compiler -print-file-name=libasan.so) $($compiler -print-file-name=libstdc++.so)"
export ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1
# Simulated runs take minutes each on this build, so by default they are left out.
safety=tests/control/test_safety.py
[ $# -gt 0 ] || set -- tests/hierarchy tests/control/test_dynamics.py \
  tests/control/test_native_loops.py tests/control/test_body_link.py tests/control/test_copies.py \
  tests/control/test_formulations.py tests/control/test_native.py tests/control/test_report.py \
  $safety::test_wild_states_give_bounded_torques_in_bounded_work \
  $safety::test_what_is_not_finite_gives_damping_and_the_next_tick_recovers \
  $safety::test_nothing_goes_stale_after_many_changes \
  tests/control/test_avoidance.py::test_limbs_that_start_inside_each_other_are_parted
exec "$python" -m pytest -q --capture=sys "$@"
