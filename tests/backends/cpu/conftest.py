import pytest

from support import cpu_cases, needs


@pytest.fixture(scope="session")
def cpu():
    return needs.module("yuvkit.backends.cpu")


@pytest.fixture(scope="session")
def cases():
    return cpu_cases.cases()


@pytest.fixture
def set_tier(cpu):
    before = cpu.tier()
    yield cpu.set_tier
    cpu.set_tier(before)
