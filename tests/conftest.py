"""Fixtures for every test. One that uses a database can run on each engine."""

import gc
import os

import pytest
from hypothesis import HealthCheck, settings

from bot.config.database import DatabaseSettings
from bot.store.opening import open_database
from tests.fakes.parsing import without_child_processes
from tests.fakes.world import World

ENGINES = ("sqlite", "postgres")
ENGINES_OWN = {"store", "hosting"}
"""These folders are about the engines, so they run on both even outside CI."""
BOTH_IN_CI = {"api", "importing", "release", "scenarios", "schedules"} | {
    "test_calls.py",
    "test_filters.py",
    "test_importing.py",
    "test_space_pages.py",
    "test_stored_index.py",
}
"""These have SQL that the others do not reach. All tests on both would take too long."""

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--engines",
        choices=[*ENGINES, "both"],
        help="The databases to test on. By default mostly SQLite, and in CI often both.",
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "only_on(engine): the test is about that engine alone")


def pytest_collection_finish():
    """Spare each full collection from walking the SDKs and the collected tests."""
    gc.freeze()
    gc.set_threshold(20_000)


def pytest_generate_tests(metafunc):
    if "engine" in metafunc.fixturenames:
        only = metafunc.definition.get_closest_marker("only_on")
        metafunc.parametrize("engine", only.args if only else _engines_for(metafunc))


def _engines_for(metafunc):
    folders = set(metafunc.definition.path.relative_to(metafunc.config.rootpath).parts)
    both = folders & ENGINES_OWN or (os.environ.get("CI") and folders & BOTH_IN_CI)
    chosen = metafunc.config.getoption("engines") or ("both" if both else "sqlite")
    return ENGINES if chosen == "both" else [chosen]


@pytest.fixture(scope="session")
def cluster():
    """A PostgreSQL server for this run alone."""
    from tests.fakes.postgres import Cluster, server_programs

    if not server_programs():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed.")
    with Cluster() as cluster:
        yield cluster


@pytest.fixture
def database_section(engine, request):
    """The `database` section of the settings, for a new database."""
    if engine == "sqlite":
        yield {}
    else:
        with request.getfixturevalue("cluster").database() as url:
            yield {"url": url}


@pytest.fixture
async def database(database_section, tmp_path):
    async with open_database(DatabaseSettings(**database_section), tmp_path) as database:
        yield database


@pytest.fixture
async def world(database_section, tmp_path):
    async with World(tmp_path, database=database_section) as world:
        yield world


@pytest.fixture
def quick_parsing():
    """Parses files in this process, which saves starting one for each."""
    with without_child_processes():
        yield
