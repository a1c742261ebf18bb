"""What `countersign doctor` finds. The real database is only read, so this is safe beside a running bot."""

import asyncio
import os
import shutil
import time
from asyncio.subprocess import PIPE, STDOUT
from collections.abc import Awaitable, Iterator, Sequence
from contextlib import aclosing
from importlib.resources import files
from itertools import chain
from pathlib import Path

from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, func, inspect, select

from agent_core.approvals.people import People, is_group
from agent_core.approvals.policy import lint
from agent_core.audit import receipts
from agent_core.errors import ConfigError, CountersignError
from agent_core.events import BUILT_IN, platform_of
from agent_core.model.checks import round_trip, shutdown_warning
from agent_core.model.client import open_model
from agent_core.model.endpoint import Endpoint
from agent_core.model.errors import ModelError, TransientModelError
from agent_core.platform import Directory, Finding, Platform
from agent_core.service import open_tools
from agent_core.settings import Settings
from agent_core.settings.checks import rules_of
from agent_core.storage.database import Database, DatabaseUnavailableError, open_database
from agent_core.storage.moved import refuse_if_moved
from agent_core.storage.schema import require_utf8
from agent_core.storage.tables import head
from bots.oauth_checks import check_sign_in, stored_vault
from bots.server import open_platforms

OLDEST_POSTGRES = 15


class WarningFinding(Finding):
    """A finding that `doctor` shows as a warning, and does not count as a failure."""


async def examine(settings: Settings) -> list[Finding]:
    # The memory tools and the API want a database. An empty one in memory leaves the real one untouched.
    async with open_database("sqlite://") as empty_database:
        checks = {
            "Database": _database(settings),
            "Model": _model(settings),
            "Tools": _tools(settings, empty_database),
            "Scans": _scans(settings),
            "Platforms": _platforms(settings, empty_database),
            "Receipts": _receipts(settings),
        }
        return list(chain(*await asyncio.gather(*map(_or_failure, checks, checks.values()))))


async def _or_failure(subject: str, check: Awaitable[list[Finding]]) -> list[Finding]:
    try:
        return await check
    except CountersignError as error:
        return [Finding(subject, False, str(error))]


async def _database(settings: Settings) -> list[Finding]:
    async with aclosing(Database(settings.database.url)) as database:
        if not database.is_postgres and not await asyncio.to_thread(_file_exists, database.file):
            return [Finding("Database", True, f"{database.file} will be created at the first run.")]
        try:
            return await database.read(lambda connection: list(_contents(connection)))
        except DatabaseUnavailableError as error:
            raise ConfigError(f"{error}. Check [database] url.") from None


def _file_exists(path: Path) -> bool:
    """Whether the SQLite file exists. Raises if the bot could not write to it."""
    refuse_if_moved(path)
    for needed in [path.parent, path] if path.exists() else [path.parent]:
        if not os.access(needed, os.W_OK):
            raise ConfigError(f"Cannot write to {needed}. Create it, mend its permissions, or change [database] url.")
    return path.exists()


def _contents(connection: Connection) -> Iterator[Finding]:
    version = connection.dialect.server_version_info or ()
    if connection.dialect.name == "postgresql" and version < (OLDEST_POSTGRES,):
        raise ConfigError(f"This is PostgreSQL {version[0]}. Upgrade it to {OLDEST_POSTGRES} or later.")
    if connection.dialect.name == "postgresql":
        require_utf8(connection)
    migrations = ScriptDirectory(str(files("agent_core.storage") / "migrations"))
    known = [script.revision for script in migrations.walk_revisions()]  # newest first
    revision = MigrationContext.configure(connection).get_current_revision()
    if revision and revision not in known:
        raise ConfigError("A newer Countersign has used this database. Upgrade this one.")
    may_create = select(func.has_schema_privilege(func.current_schema(), "CREATE"))
    if revision != known[0] and connection.dialect.name == "postgresql" and not connection.scalar(may_create):
        raise ConfigError("Its user may not create tables. Make that user the database's owner.")
    state = "is up to date" if revision == known[0] else "will be migrated at the next run"
    yield Finding("Database", True, f"{connection.engine.url.database} {state}.")
    if inspect(connection).has_table(head.name) and connection.scalar(select(head.c.paused)):
        yield WarningFinding(
            "Pause switch", True, "Tool calls are paused. `countersign resume` lets them through again."
        )


async def _model(settings: Settings) -> list[Finding]:
    if settings.model is None:
        return [Finding("Model", True, "None is set, so the bot only shows cards for calls that are submitted.")]
    redact = settings.redact
    async with open_model(settings.model, concurrency=1, redact=redact, count_tokens=lambda *_: None) as model:
        findings = []
        for endpoint in model.endpoints:
            findings += await _endpoint("Model" if endpoint is model.endpoints[0] else "Fallback model", endpoint)
        return findings


async def _endpoint(subject: str, endpoint: Endpoint) -> list[Finding]:
    try:
        mistake = await round_trip(endpoint)
    except TransientModelError as error:  # worded for someone in a chat, who can only wait
        result = Finding(subject, False, f"{error} If it lasts, check [model] base_url and that its server is running.")
    except ModelError as error:
        result = Finding(subject, False, str(error))
    else:
        works = f"{endpoint.settings.name} calls a tool and answers with its result."
        result = WarningFinding(subject, True, mistake) if mistake else Finding(subject, True, works)
    warnings = filter(None, [await shutdown_warning(endpoint), *endpoint.warnings()])
    return [result, *(WarningFinding(subject, True, warning) for warning in warnings)]


async def _scans(settings: Settings) -> list[Finding]:
    if not shutil.which("tesseract"):
        if settings.model and settings.model.images:
            return [Finding("Scans", True, "The model reads photos and scans. With tesseract, the checks would too.")]
        return [Finding("Scans", True, "Photos and scans are not read. Install tesseract, or set [model] images.")]
    listing = await asyncio.create_subprocess_exec("tesseract", "--list-langs", stdout=PIPE, stderr=STDOUT)
    installed = (await listing.communicate())[0].decode(errors="replace").splitlines()
    if missing := [language for language in settings.files.languages if language not in installed]:
        raise ConfigError(f"tesseract lacks {', '.join(missing)}. Install that, or change [files] languages.")
    return [Finding("Scans", True, f"tesseract reads photos and scans in {', '.join(settings.files.languages)}.")]


async def _receipts(settings: Settings) -> list[Finding]:
    if settings.receipts is None:
        return []
    return [Finding("Receipts", True, f"Signed with the key {receipts.load_key(settings.receipts).id}.")]


async def _tools(settings: Settings, empty_database: Database) -> list[Finding]:
    async with (
        stored_vault(settings, empty_database) as vault,
        open_tools(settings, empty_database, vault=vault) as (memory, registry),
    ):
        findings = list(await asyncio.gather(*(check_sign_in(vault, server) for server in vault.servers)))
        findings += [WarningFinding("Sign-in", True, warning) for warning in _local_links(settings)]
        for server in [*settings.mcp, *([BUILT_IN] if settings.model else [])]:  # only the model gets built-in tools
            outage, count = registry.outages.get(server), sum(tool.server == server for tool in registry.tools)
            findings.append(Finding(f"Tools of {server}", not outage, outage or f"{count} on offer."))
        findings += [WarningFinding("Tools", True, warning) for warning in registry.warnings]
        findings += [WarningFinding("Tools", True, warning) for warning in _exposed_env_file(settings)]
        findings += [Finding("Checks", True, advice) for advice in lint.suggestions(settings, registry.tools)]
        findings += [WarningFinding("Rules", True, warning) for warning in lint.warnings(settings, registry.tools)]
        return findings + await _or_failure("Memory", memory.check())


def _local_links(settings: Settings) -> Iterator[str]:
    if (
        settings.oauth
        and not settings.oauth.public_url
        and any(each.oauth == "person" for each in settings.mcp.values())
    ):
        yield "Connect links work only in a browser on this machine. Set [oauth] public_url."


def _exposed_env_file(settings: Settings) -> Iterator[str]:
    """Many servers load .env from the folder that they start in, and some from the folders above it."""
    file = settings.folder / ".env"
    for name, server in settings.mcp.items():
        if server.cwd and file.is_file() and server.cwd.resolve().is_relative_to(settings.folder.resolve()):
            yield (
                f"The server {name} starts in {server.cwd}, so if it loads .env files it gets every secret in {file}. "
                "Give it a `cwd` outside the config's folder."
            )


async def _platforms(settings: Settings, empty_database: Database) -> list[Finding]:
    people, principals = People(settings), _principals(settings)
    of_rules = (channel for _, rule in rules_of(settings) for channel in rule.channels)
    channels = list(dict.fromkeys(filter(None, [*of_rules, settings.audit.channel])))
    groups = list(filter(is_group, people.expand(principals)))

    async def check(platform: Platform) -> list[Finding]:
        own = ([each for each in ids if platform_of(each) == platform.name] for ids in (channels, groups))
        return await _or_failure(platform.name.title(), platform.check(*own))

    async with open_platforms(settings, empty_database, time.time) as platforms:
        reports = dict(zip(platforms, await asyncio.gather(*map(check, platforms)), strict=True))
        # A platform's first finding is about its token, without which nobody can be looked up.
        directories = {
            platform.name: platform.directory if found[0].ok else None for platform, found in reports.items()
        }
        findings = list(chain(*reports.values()))
        findings += [_unconnected(group) for group in groups if platform_of(group) not in directories]
        named = {people.person(user): people.ids_of(user) for user in people.expand(principals) if not is_group(user)}
        for name, accounts in named.items():
            findings += await _or_failure(f"Person {name}", _person(name, accounts, directories))
        return findings


def _principals(settings: Settings) -> list[str]:
    """Everyone whom the config names."""
    in_rules = (name for _, rule in rules_of(settings) for name in rule.principals)
    allowed = (name for names in settings.allow_lists.values() for name in names or ())
    owners = (agent.owner for agent in settings.agents.values())
    return [*in_rules, *settings.groups, *settings.people, *allowed, *owners, *settings.audit.readers]


async def _person(name: str, accounts: Sequence[str], directories: dict[str, Directory | None]) -> list[Finding]:
    reachable = [account for account in accounts if platform_of(account) in directories]
    found, missing = [], []
    for account in reachable:
        if (directory := directories[platform_of(account)]) is None:
            return []
        if (profile := await directory.profile(account)).is_person:
            found.append(f"{account} is {profile.name}")
        elif platform_of(account) != "http":  # every person has such an id, with a token or without
            missing.append(account)
    if missing:
        raise ConfigError(f"{', '.join(missing)} is unknown, deactivated or a bot. Correct the id, or remove it.")
    if not found:
        raise ConfigError(
            "Has no account on a platform in this config, and so can never sign. "
            "Add the platform's section or a token under [http.tokens], or remove them."
        )
    return [Finding(f"Person {name}", True, f"{'; '.join(found)}.")]


def _unconnected(group: str) -> Finding:
    return Finding(f"Group {group}", False, f"Add a [{platform_of(group)}] section, or remove the group.")
