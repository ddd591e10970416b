import os
from types import SimpleNamespace

import pytest
from hypothesis import settings

from oldbones.cli import main

from support import outside

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpus():
    return outside.corpus()


@pytest.fixture
def cli(capsys):
    """Run a command in this process, and return its `status`, `out` and `err`."""

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


def pytest_sessionfinish(session):
    """Where everything is meant to be installed, a skip is a failure."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("OLDBONES_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
