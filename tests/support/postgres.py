"""A real PostgreSQL server, started from the system's binaries."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg
import pytest


def missing(what):
    """Skip for want of a program, except in CI, where nothing is skipped."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


class Postgres:
    def __init__(self, durable=False):
        initdb = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None) or shutil.which("initdb")
        if not initdb:
            missing("PostgreSQL")
        self.bin = Path(initdb).resolve().parent
        self.user = "postgres" if os.geteuid() == 0 else None  # initdb refuses root
        self.folder = Path(tempfile.mkdtemp(prefix="countersign-postgres-"))
        self.port = free_port()
        self._options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} -c max_connections=200" + (
            "" if durable else " -F"
        )

    def __enter__(self):
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run("initdb", "-U", "countersign", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        self._run("pg_ctl", "start", "-w", "-l", str(self.folder / "log"), "-o", self._options)

    def stop(self):
        self._run("pg_ctl", "stop", "-w", "-m", "immediate")

    def url(self, name="postgres"):
        return f"postgresql://countersign@127.0.0.1:{self.port}/{name}"

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def _run(self, program, *args):
        command = [self.bin / program, "-D", self.folder / "data", *args]
        subprocess.run(command, check=True, user=self.user, cwd=self.folder, stdout=subprocess.DEVNULL)
