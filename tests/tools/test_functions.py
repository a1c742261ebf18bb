"""Python functions and LangChain tools by import path."""

import json
import subprocess
import sys

import pytest

from agent_core import CountersignError, OutcomeUnknownError, current_call
from agent_core.errors import ConfigError
from agent_core.tools.schemas import problems
from agent_core.tools.tool import Result
from tests.tools import company
from tests.tools.calling import CONTEXT, call


@pytest.fixture
def load(start, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    return lambda *names, **options: start(agent={"tools": [f"{company.__name__}:{n}" for n in names]}, **options)


async def test_a_function_is_described_by_its_signature_and_gets_its_annotated_types(load):
    registry = await load("pay")
    tool = registry.find("python.pay")
    args = {"amount": 19.99, "due": "2030-01-31", "config": "mine", "tags": ["a"]}

    assert (tool.description, tool.schema["required"], tool.read_only) == ("Pay an invoice.", ["amount", "due"], False)
    assert [problem.path for problem in problems(tool.schema, {**args, "due": "soon", "x": 1})] == [("x",), ("due",)]
    assert await registry.call(tool, args, CONTEXT) == Result("(Decimal('19.99'), datetime.date(2030, 1, 31), 'mine')")
    assert args["tags"] == ["a"]


@pytest.mark.parametrize("name", ["whom", "whom_async", "whom_decorated", "whom_langchain", "whom_langchain_async"])
async def test_a_tool_can_read_who_asked_and_who_signed(load, name):
    registry = await load(name)
    tool = registry.tools[-1]

    result = await registry.call(tool, {}, CONTEXT)

    assert json.loads(result.text) == {"request": "req-1", "requester": "slack:U1", "signers": ["slack:U2", "slack:U3"]}
    assert problems(tool.schema, {"dry_run": True})
    with pytest.raises(CountersignError, match="only inside a tool"):
        current_call()


async def test_a_langchain_tool_gets_exactly_its_arguments_and_keeps_its_error_flag(load):
    registry = await load("label", "declined", "shout")
    [only] = registry.find("shout").schema["required"]

    assert await call(registry, "label", type="tool_call", name="x") == Result("tool_call x")
    assert await call(registry, "declined") == Result("Card declined.", is_error=True)
    assert await call(registry, "shout", **{only: "hi"}) == Result("HI")


@pytest.mark.parametrize(
    ("how", "text"),
    [
        ("plain", "No such payee."),
        ("bug", "KeyError: 'iban'"),
        ("exit", "broken tried to exit the program (3)."),
        ("stop", "RuntimeError: the function raised StopIteration"),
    ],
)
async def test_an_exception_is_an_error_result(load, how, text):
    assert await call(await load("broken"), "broken", how=how) == Result(text, is_error=True)


async def test_a_tool_that_is_cancelled_from_within_does_not_cancel_its_caller(load):
    with pytest.raises(OutcomeUnknownError):
        await call(await load("cancelled"), "cancelled")


async def test_a_slow_function_times_out_and_settles_late(load):
    registry = await load("slow", timing={"function": 0.05})

    with pytest.raises(OutcomeUnknownError, match="slow did not answer") as unknown:
        await call(registry, "slow")
    company.released.set()

    assert await unknown.value.late == Result("Done at last.")


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["missing"], "has no attribute 'missing'"),
        (["released"], "neither a function nor a LangChain tool"),
        (["opaque"], "types that JSON can carry"),
        (["positional"], "passed by name"),
        (["configured"], "would drop its argument `config`"),
        (["yielding"], "is a generator"),
        (["yielding_async"], "is a generator"),
        (["yielding_langchain"], "is a generator"),
        (["injected"], "injected argument `user`"),
        (["in_a_graph"], "injected argument `runtime`"),
        (["aliased"], "aliased argument `source`"),
        (["whom_async", "whom_decorated"], "also named whom_async"),
    ],
)
async def test_a_bad_entry_is_a_config_error_that_names_it(load, names, cause):
    with pytest.raises(ConfigError, match=rf'\[agent\] tools: cannot use ".*:{names[-1]}": .*{cause}'):
        await load(*names)


async def test_modules_beside_the_config_or_in_the_working_directory_import(start, tmp_path, monkeypatch):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (tmp_path / "beside_config.py").write_text("def near(): return 1")
    (elsewhere / "in_working_directory.py").write_text("def far(): return None")
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.chdir(elsewhere)

    registry = await start(agent={"tools": ["beside_config:near", "in_working_directory:far"]})

    assert await call(registry, "near") == Result("1")
    assert await call(registry, "far") == Result("(The tool returned no text.)")
    with pytest.raises(ConfigError, match="No module named 'nowhere'"):
        await start(agent={"tools": ["nowhere:far"]})


def test_the_public_api_imports_no_library():
    code = "import sys, agent_core; print(sorted({'pydantic', 'regex', 'asyncio'} & set(sys.modules)))"

    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (["a", "b"], '["a","b"]'),
        ([], "[]"),
        ([{"type": "file", "name": "a.pdf"}], '[{"type":"file","name":"a.pdf"}]'),
        ([{"type": "text", "text": "a"}, "b"], '[{"type":"text","text":"a"},"b"]'),
        ([{"type": "text", "text": "10"}, {"type": "text", "text": "20"}], "10\n20"),
    ],
)
async def test_a_langchain_tools_list_is_json_unless_it_is_all_text_blocks(load, value, text):
    assert await call(await load("echo"), "echo", value=value) == Result(text)


@pytest.mark.parametrize(
    "block",
    [
        {"type": "image", "base64": "AAAA", "mime_type": "image/png"},
        {"type": "file", "source_type": "base64", "data": "AAAA", "mime_type": "application/pdf"},
        {"type": "image", "data": "AAAA", "mimeType": "image/png"},
        {"type": "image", "url": "data:image/png;base64,AAAA"},
        {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}},
        {"type": "image_url", "image_url": "data:image/png;base64,AAAA"},
        {"type": "file", "file": {"filename": "a.pdf", "file_data": "data:application/pdf;base64,AAAA"}},
        {"type": "document", "source": {"type": "base64", "media_type": "application/pdf", "data": "AAAA"}},
    ],
)
async def test_a_file_in_a_result_becomes_a_placeholder(load, block):
    result = await call(await load("echo"), "echo", value=[block, {"type": "text", "text": "Paid."}])

    assert result == Result(f"[{block['type']}, not shown]\nPaid.")


async def test_bytes_that_are_not_text_become_a_placeholder(load):
    assert await call(await load("scan"), "scan") == Result("[binary data, not shown]")


async def test_injected_and_aliased_arguments_that_can_arrive_do(load):
    registry = await load("supplied", "aliased_or_named")

    assert await call(registry, "supplied") == Result("req-1 nobody")
    assert await call(registry, "aliased_or_named", source="savings") == Result("savings")
