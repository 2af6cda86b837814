import pytest


@pytest.fixture(scope="session")
def h1(load_robot):
    return load_robot("h1")


@pytest.fixture(scope="session")
def t1(load_robot):
    return load_robot("booster_t1")
