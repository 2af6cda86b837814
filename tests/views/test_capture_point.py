import numpy as np
from matplotlib.figure import Figure

from surefoot import studies, views
from surefoot.views._report import study_plots


def test_the_capture_point_of_a_pendulum_coming_to_rest_is_its_pivot():
    time, pivot, z, ground = np.linspace(0, 1, 20)[:, None], np.array([0.3, -0.1]), 0.8, 0.5
    w = np.sqrt(9.81 / z)
    away = np.array([-0.2, 0.05]) * np.exp(-w * time)
    trace = {
        "com": np.hstack([pivot + away, ground + z + 0 * time]),
        "com_velocity": np.hstack([-w * away, 0 * time]),
        "sole_positions": np.tile([[0, 0, ground], [0, 0, ground + 0.1]], (20, 1, 1)),
    }
    np.testing.assert_allclose(study_plots.capture_points(trace) - pivot, 0, atol=1e-12)
    for soles in (trace["sole_positions"] + 2, np.zeros((20, 0, 3))):
        assert np.isnan(study_plots.capture_points(trace | {"sole_positions": soles})).all()


def test_a_report_draws_it_and_states_its_assumptions(humanoid, tmp_path):
    tables = {"controller": "balancer", "seconds": 1.5, "push": {"start": 0, "impulse": 150}}
    results = studies.run(studies.Study(tables, robot=humanoid), tmp_path, jobs=1)
    assert "no change of angular momentum" in views.study_report(results, traces=0).html()
    panels = Figure().subplots(6)
    study_plots.traces(panels, results.trace(0))
    lines = {line.get_label(): line.get_ydata() for line in panels[0].lines}
    assert (lines["capture point"] - lines["CoM"])[10:30].min() > 0.2
