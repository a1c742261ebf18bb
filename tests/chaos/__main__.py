"""`python -m tests.chaos`: a seeded run of real replicas under faults. Exits 1 if a promise was broken."""

import argparse
import asyncio
import logging
import os
import tempfile
from dataclasses import asdict
from pathlib import Path

from tests.chaos.run import Plan, run

parser = argparse.ArgumentParser(prog="python -m tests.chaos", description=__doc__)
for name, default in asdict(Plan()).items():
    parser.add_argument(f"--{name}", type=int, default=default, help="default: %(default)s")
plan = Plan(**vars(parser.parse_args()))

os.environ["NO_PROXY"] = "127.0.0.1"
logging.disable()  # the fake servers would report every client that is killed
folder = Path(tempfile.mkdtemp(prefix="countersign-chaos-"))
print(plan, f"The logs are in {folder}", sep="\n", flush=True)  # noqa: T201
report = asyncio.run(run(plan, folder))
print(report)  # noqa: T201
raise SystemExit(bool(report.broken))
