"""The live page's robot, controls and words, with no server and no browser."""

import base64
import re
import time
from unittest import mock

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import surefoot as sf
from surefoot.policies import Policy
from surefoot.views._live.controls import Controls
from surefoot.views._live.overlays import segments
from surefoot.views._live.priorities import priorities
from surefoot.views._live.scene import LiveScene
from surefoot.views._live.session import Session
from surefoot.views._live.status import Commentary

DOWN = np.array([0, 0, -1.0])


class Game:
    """What the server's loop does, as fast as it can."""

    def __init__(self, robot, **options):
        self.session = Session(robot, **options)
        self.controls = Controls(self.session)
        self.commentary = Commentary(self.controls)

    def run(self, seconds, until=None):
        """Returns the words at the end. With `until`, that is once it is doing that."""
        end = self.session.simulation.time + seconds
        while self.session.simulation.time < end:
            self.controls.update()
            going = all(self.session.advance() for _ in range(3))
            self.commentary.watch()
            words = self.commentary.words(1.0)
            if words["doing"] == until:
                return words
            assert going, words
        assert until is None, words
        return words

    def do(self, action, **arguments):
        self.controls.obey({"do": action, **arguments})

    def keys(self, *held):
        self.do("keys", held=list(held))

    def click(self, x, y, **options):
        self.controls.click(np.array([x, y, 3.0]), DOWN, **options)

    def mend(self):
        while self.controls.shelf.mending:
            time.sleep(0.01)
            self.controls.update()

    @property
    def base(self):
        return self.session.simulation.data.qpos[:7].copy()


@pytest.fixture
def game(humanoid):
    return Game(humanoid)


def figure(text):
    return float(re.search(r"\d+\.?\d*", text)[0])


def advance(session, seconds):
    end = session.simulation.time + seconds
    while session.simulation.time < end:
        assert session.advance() and not session.fall


def test_overlays_of_a_standing_robot_lie_between_its_feet(humanoid):
    session = Session(humanoid)
    advance(session, 0.6)
    lines = segments(session)
    corners = np.concatenate(
        [
            sole.xpos[:2] + foot.polygon
            for sole, foot in zip(session.track.soles, humanoid.feet, strict=True)
        ]
    )
    outline = lines["Support polygon"][:, 0, :2]
    np.testing.assert_allclose(np.ptp(outline, axis=0), np.ptp(corners, axis=0), atol=2e-3)
    for name in ("ZMP", "Capture point", "Centre of mass"):
        np.testing.assert_allclose(lines[name][-1, 0, :2], session.track.com[:2], atol=0.02)
    assert not {"Next foothold", "Footprints", "Route"} & set(lines)

    session.steer(0.4, 0, 0)
    while session.walker.status.foothold is None:
        advance(session, 0.01)
    assert segments(session)["Next foothold"][-1, 0, 0] > 0.02
    assert "Push" not in lines
    session.push(5, np.pi / 2)
    tail, tip = segments(session)["Push"][0]
    np.testing.assert_allclose((tip - tail) / np.linalg.norm(tip - tail), [0, 1, 0], atol=0.05)
    advance(session, 0.5)
    assert "Push" not in segments(session)
    first_print = session.track.footprints[0][:, 0]
    assert np.linalg.norm(first_print[:, None, :2] - corners, axis=2).min(axis=1).max() < 0.005


@pytest.mark.parametrize("kind", [sf.Humanoid, sf.Walker])
def test_nothing_is_amiss_while_it_stands_still(humanoid, kind):
    game = Game(humanoid, controllers={"it": kind(humanoid)})
    for _ in range(4):
        words = game.run(0.3)
        assert (words["doing"], words["amiss"], words["notes"]) == ("Standing", [], [])
        assert "amiss" not in [rank["tone"] for rank in priorities(game.session)]
    if kind is sf.Humanoid:
        said = [(rank["name"].lower(), *rank["lines"]) for rank in priorities(game.session)]
        assert said == list(
            zip(game.session.walker.ranks, ["met", "met", "no targets", "met"], strict=True)
        )


def test_the_panel_tells_a_blocked_task_from_one_that_trades_with_its_peers(humanoid):
    session = Session(humanoid, controllers={"Walker": sf.Walker(humanoid)})
    session.steer(0.5, 0, 0)
    advance(session, 0.6)
    assert "trades" in str(priorities(session)) and "blocked" not in str(priorities(session))
    session.push(60, np.pi / 2)
    while "blocked by" not in str(ranks := priorities(session)):
        advance(session, 0.02)
        assert session.simulation.time < 1.5
    assert ranks[-1]["tone"] == "amiss"


def test_a_held_hand_follows_its_target_and_a_ray_sets_a_goal(humanoid):
    session = Session(humanoid)
    advance(session, 0.2)
    session.held["left"] = target = session.hold("left") + np.array([0.2, 0, 0.2])
    advance(session, 1.5)
    hand = session.simulation.data.site(humanoid.hands[0].site).xpos
    np.testing.assert_allclose(hand, session.track.anchor + target, atol=0.03)
    assert not session.walker.status.held_back
    session.release("left")

    assert not session.send(np.array([2.0, 0, session.track.com[2]]), np.array([-1.0, 0, 0]))
    assert not session.send(np.array([2.0, 0, 1]), np.array([0, 0, 1.0]))
    assert session.send(np.array([3.0, 0, 2]), np.array([-1, 0, -1]) / np.sqrt(2))
    np.testing.assert_allclose(session.goal, [1, 0, 0], atol=1e-9)


def test_a_hand_is_met_on_target_and_out_of_reach_by_as_far_as_it_was_dragged_beyond(game):
    session = game.session
    site = session.simulation.data.site(session.robot.hands[0].site)
    game.controls.set("left hand", True)
    assert "m from its target" in game.run(0.05)["notes"][0]
    assert game.run(1.2)["notes"] == ["Left hand: met"]

    before = Rotation.from_matrix(site.xmat.reshape(3, 3))
    twist = Rotation.from_rotvec([0.5, 0, 0])
    session.turned["left"] = twist.as_matrix() @ session.hand("left")[1]
    assert "° from its target" in game.run(0.03)["notes"][0]
    assert game.run(1.0)["notes"] == ["Left hand: met"]
    turned = Rotation.from_matrix(site.xmat.reshape(3, 3)) * before.inv()
    np.testing.assert_allclose(turned.as_rotvec(), twist.as_rotvec(), atol=0.1)

    del session.turned["left"]
    session.held["left"] = np.array([3.0, 0.2, 1.3])
    game.run(1.5)
    furthest = site.xpos - session.track.anchor
    way = session.held["left"] - furthest
    session.held["left"] = furthest + 0.6 * way / np.linalg.norm(way)
    words = game.run(1.0)
    assert words["notes"][0].startswith("Left hand: out of reach by ") and not words["amiss"]
    assert figure(words["notes"][0]) == pytest.approx(0.6, abs=0.02)
    assert priorities(session)[2]["lines"][0].startswith("left hand: out of reach by 0.")


def test_it_says_that_it_turns_on_the_spot_and_how_fast(game):
    game.controls.set("turn", -0.4)
    game.run(2.5)
    before = Rotation.from_quat(game.base[3:], scalar_first=True)
    words = game.run(2.0)
    turned = (Rotation.from_quat(game.base[3:], scalar_first=True) * before.inv()).as_rotvec()[2]
    assert words["doing"] == "Turning right on the spot" and words["detail"].endswith(" rad/s")
    assert figure(words["detail"]) == pytest.approx(-turned / 2.0, abs=0.06)
    game.do("stop")
    assert game.run(0.1)["doing"] == "Coming to a stand"
    game.run(3, until="Standing")


def test_it_walks_round_an_obstacle_and_says_how_far_it_has_to_go(game):
    with pytest.raises(sf.InputError, match="would touch the robot"):
        game.click(0.5, 0, placing=True)
    game.click(1.1, 0, placing=True)
    game.click(2.2, 0)
    words = game.run(0.2)
    assert words["doing"] == "Walking to the goal" and 2.3 < figure(words["detail"]) < 3.2
    route = segments(game.session)["Route"].reshape(-1, 3)
    np.testing.assert_allclose(route[-1, :2], [2.2, 0], atol=1e-6)
    assert np.linalg.norm(route[:, :2] - [1.1, 0], axis=1).min() > 0.4
    assert figure(game.run(2)["detail"]) < figure(words["detail"]) - 0.4
    game.run(12, until="Standing at the goal")
    np.testing.assert_allclose(game.base[:2], [2.2, 0], atol=0.08)

    game.click(1.1, 0)
    assert not game.session.posts.placed and game.session.goal is None
    game.click(4, 0)
    game.click(4, 0, placing=True)
    assert game.run(0.2)["doing"] == "Cannot reach the goal"


def test_an_obstacle_is_solid(game):
    game.click(0.8, 0, placing=True)
    game.controls.set("forward", 0.5)
    while game.session.simulation.time < 2.5 and game.session.advance():
        pass
    assert game.base[0] < 0.7


def test_keys_run_squat_and_jump_and_letting_go_stops_it(game):
    standing = game.base[2]
    game.keys("squat")
    words = game.run(1.5)
    assert words["doing"] == "Squatting"
    assert figure(words["detail"]) == pytest.approx(standing - game.base[2], abs=0.03)
    game.keys()
    game.run(2, until="Standing")
    game.do("jump")
    game.run(1, until="Jumping")
    highest = 0
    while game.run(0.01)["doing"] == "Jumping":
        highest = max(highest, min(sole.xpos[2] for sole in game.session.track.soles))
    assert highest > 0.05
    assert game.run(0.01)["doing"] == "Standing"

    game.keys("forward", "run")
    game.run(6, until="Running")
    game.run(2)
    before, words = game.base[0], game.run(0.6)
    assert figure(words["detail"]) == pytest.approx((game.base[0] - before) / 0.6, rel=0.1)
    assert abs(game.session.track.anchor[0] - game.base[0]) < 0.35, "the camera keeps up"
    game.keys()
    assert game.controls.values["forward"] == 0
    assert game.run(0.1)["doing"] == "Coming to a stand"


def test_a_sidestep_has_its_speed_and_steps_after_a_push_are_told_from_it(game):
    game.controls.set("left", 0.2)
    said = [game.run(0.1) for _ in range(25)]
    assert [*dict.fromkeys(words["doing"] for words in said)] == ["Setting off", "Stepping left"]
    assert figure(said[-1]["detail"]) == pytest.approx(0.2, abs=0.04)
    game.do("stop")
    game.run(3, until="Standing")
    game.session.push(30, 0)
    game.run(1, until="Catching its balance")


def test_a_fall_plays_out_with_the_controls_off_and_then_only_reset_helps(game):
    game.controls.pull(np.array([0, -0.3]), let_go=False)
    assert game.run(0.1)["notes"][0].startswith("Let go to shove it with")
    assert not game.session.pushed[1].any()
    game.controls.pull(np.array([0, -9.0]), let_go=True)
    game.do("push", way="Right")
    game.run(3, until="Falling")
    assert not {"forward", "jump", "push"} & game.controls.enabled()
    with pytest.raises(sf.InputError, match="press Reset"):
        game.controls.set("forward", 0.5)
    game.run(5, until="Fallen")
    assert game.base[1] < -0.5 and game.session.track.com[2] < 0.25
    assert np.linalg.norm(game.session.track.com_velocity) < 0.1
    game.do("reset")
    assert game.run(0.2)["doing"] == "Standing" and "forward" in game.controls.enabled()


def test_it_plays_the_built_in_clip_and_a_file_from_the_page(game, humanoid):
    game.do("play")
    game.mend()
    game.run(3)
    assert re.fullmatch(r"March \(built in\): \d\.\d of 4\.8 s", game.run(0.1)["detail"])
    assert len(game.session.track.footprints) >= 2
    game.do("stop")
    game.run(4, until="Standing")

    row = np.concatenate([humanoid.stance[[0, 1, 2, 4, 5, 6, 3]], humanoid.stance[7:]])
    content = base64.b64encode(((",".join(map(str, row)) + "\n") * 10).encode()).decode()
    game.do("open", name="../still.csv", content=content, rate=None)
    with pytest.raises(sf.InputError, match=r"^\.\./still\.csv: a CSV file does not hold its rate"):
        game.mend()
    game.do("open", name="still.csv", content=content, rate=30)
    game.mend()
    assert game.run(1, until="Playing a clip")["detail"].startswith("still.csv")
    assert game.controls.values["clip"] == "still.csv"


def test_a_policy_takes_over_where_the_robot_stands_and_gives_it_back(
    humanoid, statue_policy, tmp_path
):
    policy = Policy(humanoid, statue_policy(tmp_path))
    game = Game(humanoid, controllers={"Humanoid": sf.Humanoid(humanoid), "Statue": policy})
    game.keys("forward")
    game.run(1.5)
    game.keys()
    game.controls.set("controller", "Statue")
    assert game.run(0.1)["detail"] == "Then Statue takes over."
    game.run(5, until="Standing")
    assert game.session.walker is policy and game.base[0] > 0.5
    game.controls.set("forward", 0.3)
    game.run(0.2)
    assert policy.status.phase == "walking" and priorities(game.session) == []
    assert not {"jump", "left hand", "height"} & game.controls.enabled()
    with pytest.raises(sf.InputError, match="Statue takes a velocity, and no goal"):
        game.click(3, 0)
    game.controls.set("controller", "Humanoid")
    game.run(5, until="Standing")
    game.keys("back")
    game.run(2, until="Walking backward")


def test_the_chase_view_turns_with_the_robot_and_a_slope_has_a_grid_on_it(humanoid):
    game, server = Game(humanoid, terrain="uphill"), mock.MagicMock()
    server.scene.add_frame.side_effect = lambda *_, **__: mock.Mock()
    scene = LiveScene(server, game.controls)
    ramp = server.scene.add_grid.call_args_list[1].kwargs
    axes = Rotation.from_quat(ramp["wxyz"], scalar_first=True)
    for way in (-0.49, 0.49):
        x, y, z = ramp["position"] + axes.apply([way * ramp["width"], 3, 0])
        assert 0 < z == pytest.approx(game.session.simulation.terrain.height(x, y), abs=0.005)

    game.controls.set("turn", 0.5)
    for _ in range(30):
        game.run(0.1)
        scene.update()
    heading = Rotation.from_quat(game.base[3:], scalar_first=True).apply([1, 0, 0])
    assert heading[1] > 0.8 and scene.direction([1, 0, 0]) @ heading > 0.85
    np.testing.assert_allclose(scene.point(np.zeros(3))[:2], game.base[:2], atol=0.15)


@pytest.mark.parametrize(
    ("order", "cause"),
    [
        ({"do": "fly"}, "does not know"),
        ({"do": "set", "name": "forward", "value": float("nan")}, "Forward"),
        ({"do": "set", "name": "forward", "value": "fast"}, "Forward"),
        ({"do": "set", "name": "ground", "value": "moon"}, "moon"),
        ({"do": "open", "name": "a.csv", "content": "?", "rate": 30}, "did not arrive whole"),
    ],
)
def test_a_bad_order_is_refused_and_changes_nothing(game, order, cause):
    before = dict(game.controls.values)
    with pytest.raises(sf.InputError, match=cause):
        game.controls.obey(order)
    assert game.controls.values == before
