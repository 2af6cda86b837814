"""The plant: robots in MuJoCo, with terrain, pushes, imperfect sensors and motors, recorded."""

from surefoot.sim._actor import Actor
from surefoot.sim._actuators import Actuators
from surefoot.sim._falls import FallRule
from surefoot.sim._gantry import Gantry
from surefoot.sim._ground import GroundModel
from surefoot.sim._motion import Motion
from surefoot.sim._motion_player import MotionPlayer
from surefoot.sim._plant import Plant
from surefoot.sim._push import Push
from surefoot.sim._recording import Outcome, Recording
from surefoot.sim._sand import Sand
from surefoot.sim._sensors import Noise, Sensors
from surefoot.sim._simulation import Simulation
from surefoot.sim._spring_damper import SpringDamper
from surefoot.sim._terrain import Bumps, Flat, Slope, Stairs, Step, Terrain, Void
from surefoot.sim._twin import Twin

# isort: split
# For Surefoot's other packages. What is not in `__all__` is not public.
from surefoot.sim._actor import DEFAULT_TICK as DEFAULT_TICK
from surefoot.sim._falls import stance_height as stance_height
from surefoot.sim._presets import ground_scale as ground_scale
from surefoot.sim._presets import named_terrain as named_terrain
from surefoot.sim._presets import terrains_for as terrains_for
from surefoot.sim._recording import LOADED as LOADED
from surefoot.sim._recording import recorded_scene as recorded_scene
from surefoot.sim._recording import with_scene as with_scene
from surefoot.sim._scene import TERRAIN as TERRAIN
from surefoot.sim._scene import Scene as Scene
from surefoot.sim._scene import compile_quietly as compile_quietly
from surefoot.sim._simulation import play_on as play_on
from surefoot.sim._simulation import simulated_scene as simulated_scene
from surefoot.sim._simulation import step_many as step_many
from surefoot.sim._terrain import Profile as Profile

__all__ = [
    "Actor",
    "Actuators",
    "Bumps",
    "FallRule",
    "Flat",
    "Gantry",
    "GroundModel",
    "Motion",
    "MotionPlayer",
    "Noise",
    "Outcome",
    "Plant",
    "Push",
    "Recording",
    "Sand",
    "Sensors",
    "Simulation",
    "Slope",
    "SpringDamper",
    "Stairs",
    "Step",
    "Terrain",
    "Twin",
    "Void",
]
