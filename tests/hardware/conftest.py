import pytest


@pytest.fixture(scope="session")
def h1(load_robot):
    return load_robot("h1")
