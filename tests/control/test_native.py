"""What the compiled core promises: no allocation, no GIL, no crash, and builds that agree."""

import contextlib
import gc
import os
import pickle
import platform
import shutil
import subprocess
import sys
import threading
import weakref

import numpy as np
import pytest

import surefoot as sf
from surefoot import _native
from surefoot._native import core, installed_builds
from surefoot.control import BodyController, _parameters, _term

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
body = sf.control.BodyController(robot, contacts=robot.feet, levels=control.levels)
stacks = [body.prepare(control.levels[:count], robot.feet) for count in (4, 5)]
ticks += sum(during(body.activate, stack) for stack in stacks)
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


@pytest.mark.parametrize(
    ("builds", "plain", "runs_avx2", "expected"),
    [
        (["_avx2", "_baseline"], False, True, "_avx2"),
        (["_avx2", "_baseline"], True, True, "_baseline"),
        (["_avx2", "_baseline"], False, False, "_baseline"),
        (["_baseline"], False, True, "_baseline"),
        (["_avx2"], True, True, "_avx2"),
        (["_avx2"], False, False, "AVX2 and FMA, which this one lacks"),
        ([], False, True, "not compiled"),
    ],
)
def test_the_build_is_one_that_is_installed_and_can_run(
    monkeypatch, builds, plain, runs_avx2, expected
):
    monkeypatch.setattr(_native, "_runs_avx2", lambda: runs_avx2)
    if expected.startswith("_"):
        assert _native._choose(builds, plain) == expected
    else:
        with pytest.raises(ImportError, match=expected):
            _native._choose(builds, plain)


def test_asking_for_the_baseline_works_on_any_install():
    code = "result = bool(control.step(states[0]).status)"
    assert elsewhere(code, SUREFOOT_CORE=os.environ.get("SUREFOOT_CORE") or "baseline")


def test_every_declared_parameter_is_one_of_the_cores():
    classes = [_term.Term]
    for each in classes:
        classes += each.__subclasses__()
        declared = [getattr(each, name, None) for name in dir(each)]
        names = {one.name for one in declared if isinstance(one, _parameters.Parameter)}
        assert each._kind == "common" or names <= set(each._layout.own), each
    assert len(classes) > 25


@pytest.mark.parametrize(
    "kind", [tuple, list, np.array, lambda v: np.repeat(v, 2)[::2], np.float32]
)
def test_a_target_is_taken_in_any_form(kind):
    task = sf.PositionTask("tip")
    task.target = kind([1, 2.5, -3])
    task._reset()
    assert task.target.tolist() == [1, 2.5, -3]
    for wrong in ([1.0, 2.0], [1.0, 2.0, 3.0, 4.0]):
        with pytest.raises(sf.InputError, match="target must be 3 real numbers"):
            task.target = kind(wrong)


def test_a_native_stack_keeps_alive_what_it_reads(humanoid, standing, shaken):
    control = standing(humanoid)
    expected = control.step(shaken(humanoid)).acceleration
    native, fields = control._stack.native, control._stack.fields
    arrays = [weakref.ref(term._parameters) for term in control._stack.terms]
    del control
    gc.collect()
    assert all(array() is not None for array in arrays)
    assert native.solve() == core.OPTIMAL
    np.testing.assert_allclose(native.record()[fields.acceleration], expected, atol=1e-7)
    del native
    gc.collect()
    assert all(array() is None for array in arrays)


INTRUSIONS = {
    "step": lambda control, state: control.step(state),
    "observe": lambda control, state: control.observe(state),
    "kinematics": lambda control, state: control.kinematics.update(state),
    "levels": lambda control, state: setattr(control, "levels", control.levels),
    "contacts": lambda control, state: setattr(control, "contacts", ()),
    "add": lambda control, state: control.add(sf.GazeTask("head")),
    "reset": lambda control, state: control.reset(),
    "solve": lambda control, state: control.solve(),
    "brake": lambda control, state: control.brake(sf.Status.STOPPED),
    "pass on": lambda control, state: control.pass_on(np.zeros(control.robot.model.nu)),
    "prepare": lambda control, state: control.prepare(control.levels, ()),
    "activate": lambda control, state: control.activate(control._stack),
    "forget": lambda control, state: control.forget_guesses(),
    "pickle": lambda control, state: pickle.dumps(control.kinematics),
}


@pytest.mark.parametrize("intrusion", INTRUSIONS)
def test_a_second_thread_is_refused_during_a_tick(humanoid, shaken, intrusion):
    errors, ticking = [], []

    def intrude():
        try:
            INTRUSIONS[intrusion](control, shaken(humanoid, 1))
        except sf.InputError as error:
            errors.append(str(error))

    def pausing(at):
        if ticking and ticking.pop():
            thread = threading.Thread(target=intrude)
            thread.start()
            thread.join()
        return np.eye(at.model.nv)[-1], 0.0

    levels = [sf.CustomAccelerationTask(pausing), sf.PostureTask()]
    control = BodyController(humanoid, levels=levels, contacts=humanoid.feet)
    expected = control.step(shaken(humanoid)).torque
    ticking.append(True)
    np.testing.assert_allclose(control.step(shaken(humanoid)).torque, expected, atol=1e-7)
    assert len(errors) == 1 and "another thread" in errors[0]
    intrude()
    assert len(errors) == 1


def test_racing_threads_get_the_right_answer_or_an_error(here):
    control, states = here
    expected, wrong = [control.step(state).torque for state in states], []

    def race():
        for state, torque in [*zip(states, expected, strict=True)] * 10:
            with contextlib.suppress(sf.InputError):
                wrong.append(np.abs(control.step(state).torque - torque).max() > 1e-3)

    threads = [threading.Thread(target=race) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert wrong and not any(wrong)
