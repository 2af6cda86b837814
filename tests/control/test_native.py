"""What the compiled core promises: no allocation, no GIL, and one answer from both builds."""

import os
import pickle
import platform
import shutil
import subprocess
import sys
import threading

import numpy as np
import pytest

from surefoot._native import core, installed_builds

# Defines `control` and `states`, on which many limits bind.
SETUP = """
import mujoco, numpy as np, surefoot as sf
robot, random, states = sf.Robot.builtin(), np.random.default_rng(0), []
hand = sf.PositionTask(robot.hands[0], target=(1, 0.5, 1.5), max_speed=5)
limits = [sf.TorqueLimits(), sf.ZmpLimits(margin=0.02), sf.JointLimits()]
tasks = [sf.ComTask(), [hand, sf.GazeTask("head")], sf.OrientationTask("torso")]
last = [sf.AngularMomentumTask(), sf.PostureTask()]
control = sf.Controller(robot, contacts=robot.feet, levels=[*limits, *tasks, last])
for tick in range(40):
    qpos, qvel = robot.stance.copy(), random.uniform(-1, 1, robot.model.nv)
    mujoco.mj_integratePos(robot.model, qpos, qvel, 0.1)
    states.append(sf.State(0.002 * tick, qpos, qvel))
"""

COUNTER = """
#include <stddef.h>
void *__libc_malloc(size_t), *__libc_realloc(void*, size_t), *__libc_calloc(size_t, size_t);
__thread long count;
long allocations(void) { return count; }
void* malloc(size_t size) { return ++count, __libc_malloc(size); }
void* realloc(void* old, size_t size) { return ++count, __libc_realloc(old, size); }
void* calloc(size_t many, size_t size) { return ++count, __libc_calloc(many, size); }
"""

COUNTING = """
import ctypes
allocations = ctypes.CDLL(None).allocations

def during(call, *arguments):
    before = allocations()
    call(*arguments)
    return allocations() - before

native = control._stack.native
control.step(states[0])
ticks = 0
for state in states:
    control.observe(state)
    ticks += during(native.solve) + during(native.finish, control._drive)
result = ticks, during(native.describe)
"""


def elsewhere(code, **environment):
    """The `result` of some code, in a process of its own."""
    program = f"{SETUP}\n{code}\nimport pickle, sys; pickle.dump(result, sys.stdout.buffer)"
    command, environment = [sys.executable, "-c", program], os.environ | environment
    return pickle.loads(subprocess.check_output(command, env=environment))


@pytest.fixture
def here():
    namespace = {}
    exec(SETUP, namespace)
    return namespace["control"], namespace["states"]


def test_a_tick_allocates_nothing_natively(tmp_path):
    if platform.libc_ver()[0] != "glibc" or not shutil.which("cc") or "LD_PRELOAD" in os.environ:
        pytest.skip("counting allocations takes glibc's own allocator and a C compiler")
    (tmp_path / "counter.c").write_text(COUNTER)
    flags = ["-shared", "-fPIC", "-ftls-model=initial-exec"]
    subprocess.run(["cc", *flags, "counter.c", "-o", "counter.so"], cwd=tmp_path, check=True)
    ticks, describing = elsewhere(COUNTING, LD_PRELOAD=str(tmp_path / "counter.so"))
    assert ticks == 0 < describing


def test_other_threads_run_while_it_solves(here):
    control, states = here
    control.step(states[0])
    start, ran, interval = threading.Lock(), [], sys.getswitchinterval()
    start.acquire()
    thread = threading.Thread(target=lambda: ran.append(start.acquire()))
    sys.setswitchinterval(1000)  # so that the other thread runs only if the GIL is given up
    try:
        thread.start()
        start.release()
        for _ in range(50_000):
            control._stack.native.solve()
            if ran:
                break
        assert ran
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def test_a_stale_warm_start_costs_little(here):
    control, states = here
    for state in states:
        assert control.step(state).status and control._stack.native.iterations() < 300


def test_both_builds_give_the_same_torques(here):
    if core.__name__.endswith("_baseline") or "_baseline" not in installed_builds():
        pytest.skip("this takes both builds, as in a distributed wheel, and a processor with AVX2")
    control, states = here
    commands = [control.step(state) for state in states]
    assert any(each.on_bound for each in commands[0].report)
    code = "result = [control.step(state).torque for state in states]"
    baseline = elsewhere(code, SUREFOOT_CORE="baseline")
    np.testing.assert_allclose([each.torque for each in commands], baseline, rtol=0, atol=1e-8)
