import asyncio

import pytest
from typer.testing import CliRunner

from agent_core.errors import CountersignError
from bots.cli import application


@pytest.fixture(autouse=True)
def _logging_stays_with_pytest(monkeypatch):
    monkeypatch.setattr("bots.logs.configure_logging", lambda *_, **__: None)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command in this process, which saves seconds of imports each time. Returns its exit code and output."""
    monkeypatch.chdir(tmp_path)

    async def run(*args):
        result = await asyncio.to_thread(CliRunner().invoke, application(), args)
        if isinstance(result.exception, CountersignError):
            return 1, str(result.exception)
        assert isinstance(result.exception, SystemExit | None), result.exception
        return result.exit_code, result.output

    return run
