"""Bad states, impossible targets, and changes while running."""

import copy
import gc
import weakref

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import surefoot as sf
from surefoot.control import ContactForceTask, Kinematics, ZmpTask
from surefoot.sim import Push, Simulation

BENT = np.array([-0.6, 1.0, 0.6])


def jumps(robot, recording):
    """By tick, the largest change of a torque, as a share of its limit."""
    return np.abs(np.diff(recording.commanded_torque, axis=0) / robot.torque_limits).max(axis=1)


def chatter(robot, recording, ticks):
    """The mean second difference of the roughest torque, as a share of its limit."""
    second = np.diff(recording.commanded_torque[-ticks:], 2, axis=0)
    return np.abs(second / robot.torque_limits).mean(axis=0).max()


@pytest.mark.parametrize("name", ["builtin", "g1"])
@pytest.mark.parametrize("target", [(3, 0.5, 1), (0, 0.3, 4), (-1, 2, 0)])
def test_a_target_out_of_reach_gives_no_chatter(load_robot, standing, name, target):
    robot = load_robot(name)
    control = standing(robot, sf.PositionTask(robot.hands[0], target=target))
    recording = Simulation(robot, control).run(3)
    assert not recording.failed and set(recording.status) == {"ok"}
    assert chatter(robot, recording, 400) < 0.002


def test_straight_knees_and_a_straight_arm_give_no_chatter(humanoid, standing, arm):
    control = standing(humanoid)
    control.levels[2][0].target = (0, 0, 1.2)
    recording = Simulation(humanoid, control).run(2.5)
    assert not recording.failed and chatter(humanoid, recording, 400) < 0.002
    reach = sf.Controller(
        arm, levels=[sf.PositionTask("tip", target=(3, 0, 1.5)), sf.PostureTask()]
    )
    recording = Simulation(arm, reach, qpos=BENT).run(2)
    assert chatter(arm, recording, 400) < 0.001 and np.abs(recording.qvel[-1]).max() < 0.05


@pytest.mark.parametrize("name", ["builtin", "g1"])
def test_tasks_below_one_that_is_out_of_reach_give_no_chatter(load_robot, name):
    robot = load_robot(name)
    far = sf.PositionTask(robot.hands[0], target=(3, 0.3, 1))
    levels = [sf.TorqueLimits(), sf.JointLimits(), sf.ComTask(), far]
    levels += [sf.OrientationTask(robot.torso), sf.PostureTask()]
    recording = Simulation(robot, sf.Controller(robot, contacts=robot.feet, levels=levels)).run(3.5)
    assert not recording.failed and chatter(robot, recording, 300) < 0.002


def test_more_damping_quiets_four_short_levels(g1):
    ends = {g1.hands[0].site: (-0.5, 2.8, 0.2), g1.hands[1].site: (-1.7, 0.6, 3.4)}
    ends[g1.torso] = (0.3, -1.2, -1.7)
    levels = [
        sf.TorqueLimits(),
        sf.JointLimits(),
        sf.SelfCollisionAvoidance(),
        sf.ComTask(axes="xy"),
    ]
    levels += [sf.PositionTask(frame, target=target) for frame, target in ends.items()]
    levels += [sf.OrientationTask(g1.torso), sf.PostureTask()]
    control = sf.Controller(g1, contacts=g1.feet, levels=levels, singularity_damping=3)
    recording = Simulation(g1, control).run(4)
    assert not recording.failed and chatter(g1, recording, 300) < 0.002


def test_a_task_that_can_be_met_is_reached_below_those_that_cannot(humanoid, standing):
    far = sf.PositionTask(humanoid.hands[0], target=(0.5, 1, 1.5))
    look = sf.GazeTask("head", target=(2, -1, 1))
    simulation = Simulation(humanoid, standing(humanoid, far, look))
    simulation.run(2)
    report = simulation.command.report
    assert not report[far].met and report[look].met and report[look].error < 1e-3


def test_a_plain_conflict_does_not_soften_the_levels_below(humanoid, standing):
    left, right = humanoid.hands
    clash = [sf.PositionTask(left, target=(0.3, 0.3, z), name=str(z)) for z in (1.3, 0.9, 0.5)]
    other = sf.PositionTask(right, target=(0.3, -0.3, 1.2))
    state = sf.State(0, humanoid.stance, np.zeros(humanoid.model.nv))
    report = standing(humanoid, *clash, other).step(state).report
    assert [report[task].met for task in (*clash, other)] == [True, False, False, True]


def test_contradictory_limits_yield_in_order(arm):
    def wrist(kinematics):
        return kinematics.qpos[2], np.eye(3)[2], 0

    limits = [
        sf.CustomPositionLimit(wrist, upper=0.2),
        sf.CustomPositionLimit(wrist, lower=1, name="low"),
    ]
    simulation = Simulation(arm, sf.Controller(arm, levels=[*limits, sf.PostureTask()]), qpos=BENT)
    recording = simulation.run(2)
    assert (
        recording.qpos[-1, 2] == pytest.approx(0.2, abs=1e-3)
        and chatter(arm, recording, 300) < 1e-4
    )
    assert simulation.command.report["low"].blockers[0].name == "wrist"


def test_a_fallen_robot_gets_bounded_torques_without_chatter(humanoid, standing):
    pushes = [Push((120, 40), start=0.1)]
    control = standing(humanoid)
    recording = Simulation(humanoid, control, pushes=pushes, fall=None).run(4)
    assert not recording.failed and recording.com[-1, 2] < 0.5
    assert np.abs(recording.commanded_torque / humanoid.torque_limits).max() <= 1
    assert chatter(humanoid, recording, 500) < 0.002
    assert recording.status[-1] == "fallen" and np.abs(recording.qvel[-1]).max() < 0.5
    still = sf.State(5, humanoid.stance, np.zeros(humanoid.model.nv))
    assert control.step(still).status is sf.Status.OK


def test_a_low_robot_counts_as_fallen_only_on_its_feet_under_gravity(humanoid, standing):
    lying = sf.State(0, humanoid.stance.copy(), np.zeros(humanoid.model.nv))
    lying.qpos[3:7] = np.sqrt([0.5, 0, 0.5, 0])
    command = standing(humanoid).step(lying)
    assert command.status is sf.Status.FALLEN and "fallen" in str(command.report)
    propped = [*humanoid.feet, sf.PointContact(humanoid.hands[0])]
    for options in ({"fall_height": 0}, {"gravity": (0, 0, 0)}, {"contacts": propped}):
        assert standing(humanoid, **options).step(lying).status is sf.Status.OK


def test_wild_states_give_bounded_torques_in_bounded_work(humanoid, standing, shaken):
    hand = sf.PositionTask(humanoid.hands[0], target=(1e6, 0, 0), max_speed=np.inf)
    control = standing(humanoid, sf.ZmpLimits(), hand, max_iterations=60)
    for seed in range(60):
        command = control.step(shaken(humanoid, seed, spread=3, speed=10.0 ** (seed % 10)))
        assert (np.abs(command.torque) <= humanoid.torque_limits).all()
        assert control._stack.native.iterations() <= 60


@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("where", ["qpos", "qvel", "time", "target", "orientation", "posture"])
def test_what_is_not_finite_gives_damping_and_the_next_tick_recovers(
    humanoid, standing, shaken, where, bad
):
    state, hand = shaken(humanoid), sf.PositionTask(humanoid.hands[0], target=(0.3, 0.3, 1))
    control = standing(humanoid, hand)
    good, spoilt = control.step(state), copy.deepcopy(state)
    targets = {
        "target": hand,
        "orientation": control.levels[3][0],
        "posture": control.levels[-1][0],
    }
    if task := targets.get(where):
        kept, task.target = task.target, np.full(len(task.target), bad)
    elif where == "time":
        spoilt.time = bad
    else:
        getattr(spoilt, where)[8] = bad
    command = control.step(spoilt)
    assert command.status is sf.Status.INVALID_INPUT and not command.status
    assert (command.torque * state.qvel[6:] <= 0).all() and command.torque.any()
    assert (task.name if task else "state") in str(command.report)
    if task:
        task.target = kept
    np.testing.assert_allclose(control.step(state).torque, good.torque, atol=1e-7)


def test_the_result_does_not_depend_on_where_the_robot_stands_or_faces(humanoid, shaken):
    def torque(yaw, shift):
        turn, state = Rotation.from_rotvec([0, 0, yaw]), shaken(humanoid, spread=0.1)

        def moved(point):
            return turn.apply(point) + shift

        state.qpos[:3], state.qvel[:3] = moved(state.qpos[:3]), turn.apply(state.qvel[:3])
        base = turn * Rotation.from_quat(state.qpos[3:7], scalar_first=True)
        state.qpos[3:7] = base.as_quat(scalar_first=True)
        hand = sf.PositionTask(humanoid.hands[0], target=moved([2, 1, 1]), max_speed=10)
        levels = [
            [sf.TorqueLimits(scale=0.6), sf.ZmpLimits(margin=0.02), sf.JointLimits()],
            sf.ComTask(target=moved([0.1, 0, 0.9])),
            [hand, sf.GazeTask("head", target=moved([1, 1, 0])), ZmpTask(target=moved([0, 0, 0]))],
            [sf.OrientationTask("torso", target=turn.as_matrix()), sf.AngularMomentumTask()],
            sf.PostureTask(),
        ]
        contacts = [*humanoid.feet, sf.PointContact(humanoid.hands[1])]
        return sf.Controller(humanoid, levels=levels, contacts=contacts).step(state).torque

    for yaw, shift in ((1.0, (3, -2, 1)), (np.pi, (1e4, 1e4, 100))):
        np.testing.assert_allclose(torque(yaw, shift), torque(0, 0), atol=1e-4)


@pytest.mark.parametrize("change", ["add", "remove", "reorder", "contact"])
def test_changes_keep_the_torques_continuous(humanoid, standing, change):
    def largest_jump(transition):
        up, down = (sf.PositionTask(humanoid.hands[0], target=(0.3, 0.3, z)) for z in (1.1, 0.9))
        control = standing(humanoid, up, down, transition=transition)
        if change == "contact":
            control.levels[2][0].target = Kinematics(humanoid).position(
                humanoid.feet[0]
            ) + np.array([0, 0, 0.85])
        simulation = Simulation(humanoid, control)
        simulation.run(1.4)
        if change == "add":
            control.add(sf.PositionTask(humanoid.hands[1], target=(0.3, -0.3, 1.2)), rank=4)
        elif change == "remove":
            control.remove(up)
        elif change == "reorder":
            control.levels = [*control.levels[:4], down, up, control.levels[-1]]
        else:
            control.contacts = humanoid.feet[:1]
        recording = simulation.run(0.3)
        assert not recording.failed
        return jumps(humanoid, recording)[690:].max()

    assert largest_jump(0.2) < 0.05 * largest_jump(0)


def test_nothing_goes_stale_after_many_changes(humanoid, standing, shaken):
    random, state = np.random.default_rng(0), shaken(humanoid, spread=0.05)
    tasks = [sf.PositionTask(hand, target=(0.3, 0, z)) for hand in humanoid.hands for z in (1, 1.2)]
    control = standing(humanoid, *tasks)
    levels, expected = control.levels, control.step(state).torque
    passing = []
    for tick in range(150):
        extra = sf.GazeTask("head", target=random.normal(size=3))
        passing.append(weakref.ref(extra))
        order = random.permutation(len(levels))[: random.integers(len(levels))]
        control.levels = [extra, *(levels[index] for index in order)]
        control.contacts = [foot for foot in humanoid.feet if random.random() < 0.7]
        state.time = 0.002 * tick
        assert np.isfinite(control.step(state).torque).all()
    control.levels, control.contacts = levels, humanoid.feet
    for _ in range(101):
        state.time += 0.002
        torque = control.step(state).torque
    np.testing.assert_allclose(torque, expected, atol=1e-7)
    gc.collect()
    assert sum(each() is not None for each in passing) == 1


def test_a_refused_change_changes_nothing(humanoid, standing, shaken):
    control = standing(humanoid, ContactForceTask(humanoid.feet[0], force=(0, 0, 200)))
    before = control.step(shaken(humanoid)).torque
    with pytest.raises(sf.InputError, match="Did you mean 'left_hand'"):
        control.add(sf.PositionTask("left_hnd"))
    with pytest.raises(sf.InputError, match="does not have"):
        control.contacts = humanoid.feet[1:]
    np.testing.assert_allclose(control.step(shaken(humanoid)).torque, before, atol=1e-8)


def test_the_rate_limit_the_soft_start_and_the_stop(arm):
    def control(**options):
        return sf.Controller(
            arm, levels=[sf.TorqueLimits(), sf.PostureTask(target=BENT)], **options
        )

    limited = control(max_torque_rate=500)
    simulation = Simulation(arm, limited, qpos=BENT)
    simulation.run(0.1)
    limited.levels[1][0].target = BENT - 0.2
    recording = simulation.run(1.5)
    assert np.abs(np.diff(recording.commanded_torque, axis=0)).max() == pytest.approx(1.0)
    np.testing.assert_allclose(recording.qpos[-1], BENT - 0.2, atol=1e-3)

    soft, full = control(soft_start=0.1), control().step(sf.State(0, BENT, np.zeros(3))).torque
    shares = [
        soft.step(sf.State(0.002 * k, BENT, np.zeros(3))).torque[0] / full[0] for k in range(60)
    ]
    np.testing.assert_allclose(shares, np.minimum(np.arange(1, 61) / 50, 1))

    soft.stop()
    command = soft.step(sf.State(1, BENT, np.ones(3)))
    assert command.status is sf.Status.STOPPED and (command.torque < 0).all()
    soft.reset()
    assert soft.step(sf.State(1, BENT, np.ones(3))).status is sf.Status.OK


@pytest.mark.parametrize(
    ("make", "attribute"),
    [
        (lambda: sf.PositionTask("tip"), "traget"),
        (lambda: sf.PositionTask("tip"), "frame"),
        (lambda: sf.PositionTask("tip"), "axes"),
        (lambda: sf.PoseTask("tip"), "target"),
        (lambda: sf.PostureTask(), "joints"),
        (lambda: sf.JointLimits(), "form"),
        (lambda: sf.PointContact("tip"), "friction"),
        (lambda: sf.CustomPositionLimit(abs), "target"),
    ],
)
def test_an_edit_that_would_have_no_effect_is_an_error(make, attribute):
    with pytest.raises(AttributeError, match=attribute):
        setattr(make(), attribute, 1)


def test_no_built_in_term_takes_stray_attributes():
    kinds = [getattr(sf.control, name) for name in sf.control.__all__]
    terms = [
        k for k in kinds if isinstance(k, type) and issubclass(k, sf.Task | sf.control.Contact)
    ]
    assert len(terms) > 20 and not [kind for kind in terms if kind.__dictoffset__]


def test_a_copy_of_a_task_steers_like_the_task(arm):
    state, posture = sf.State(0, BENT, np.zeros(3)), sf.PostureTask()
    sf.Controller(arm, levels=[posture]).step(state)
    posture = copy.deepcopy(posture)
    posture.target = BENT + 0.01
    np.testing.assert_allclose(sf.Controller(arm, levels=[posture]).step(state).acceleration, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"levels": [sf.ComTask]}, r"write ComTask\(...\)"),
        ({"levels": 2 * [sf.ComTask()]}, "listed twice"),
        ({"levels": [], "contacts": ["tip"]}, "a contact is a foot"),
        ({"levels": [], "constraints": [sf.TorqueLimits()]}, "cannot be a constraint"),
        ({"levels": [], "base_driven": True}, "fixed base"),
        ({"levels": [sf.PostureTask(target=[1, 2])]}, "has 3 driven joints"),
        ({"levels": [], "max_torque_rate": 0}, "positive"),
    ],
)
def test_bad_set_up_is_refused(arm, options, message):
    with pytest.raises(sf.InputError, match=message):
        sf.Controller(arm, **options)
