from surefoot.demos import run


def test_the_robot_runs_and_comes_to_rest():
    result = run.run()
    assert result.ok, result.verdict.failures
