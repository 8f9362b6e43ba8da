import pytest

from support import cpu_cases, needs


@pytest.fixture(scope="session")
def cpu():
    return needs.module("yuvkit.backends.cpu")


@pytest.fixture(scope="session")
def cases():
    return cpu_cases.cases()


@pytest.fixture(scope="session")
def core():
    return needs.module("yuvkit.core")


@pytest.fixture
def set_tier(core):
    before = core.tier()
    yield core.set_tier
    core.set_tier(before)
