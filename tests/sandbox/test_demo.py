"""The real `countersign demo` process, used from a browser."""

import asyncio
import contextlib
import os
import re
import signal
import socket
import sys
from pathlib import Path

import aiohttp
import pytest
from playwright.async_api import expect

from agent_core.errors import ConfigError
from bots.sandbox.demo import run_demo
from tests.support.chat import until
from tests.support.model import FakeModel

HOSTILE = "<img src=x onerror=alert(1)> *Ltd* <!channel>"
expect.set_options(timeout=30_000)


@contextlib.asynccontextmanager
async def demo(folder, *options, stop=signal.SIGTERM):
    """Yield the page's address. On `stop` the demo must exit quietly, leaving nothing behind."""
    scratch = folder / "scratch"
    scratch.mkdir()
    command = [Path(sys.executable).with_name("countersign"), "demo", "--port", "0", *options]
    with (folder / "stderr").open("w") as stderr:
        process = await asyncio.create_subprocess_exec(
            *command,
            cwd=scratch,
            env={**os.environ, "TMPDIR": str(scratch)},
            stdout=asyncio.subprocess.PIPE,
            stderr=stderr,
        )
    try:
        address = re.search(r"http://\S+", (await process.stdout.readline()).decode())
        assert address, (folder / "stderr").read_text()
        yield address[0]
    finally:
        with contextlib.suppress(ProcessLookupError):
            process.send_signal(stop)
        await process.wait()
    assert "Traceback" not in (folder / "stderr").read_text()
    assert (process.returncode, list(scratch.iterdir())) == (0, [])


class Visitor:
    def __init__(self, page):
        self.page = page
        self.chat = page.get_by_role("log")
        self.form = page.get_by_role("dialog")
        self.card = page.locator(".card.waiting").last
        self.done = page.locator("#calls .write")

    async def choose(self, label):
        await self.page.locator(".sidebar").get_by_role("button", name=label).click()

    async def become(self, role):
        await self.choose(role)
        await expect(self.page.get_by_role("button", name=role, pressed=True)).to_be_visible()

    async def write(self, text):
        await self.page.get_by_role("textbox", name="Message").fill(text)
        await self.page.keyboard.press("Enter")

    async def press(self, label):
        await self.card.get_by_role("button", name=label, exact=True).click()

    async def save(self, label, value):
        await self.form.get_by_role("textbox", name=label).fill(value)
        await self.form.locator("button.primary").click()

    async def reads(self, words):
        await expect(self.chat).to_contain_text(words)


async def an_invoice_is_edited_signed_and_paid(visitor):
    await visitor.choose("Pay an invoice")
    await visitor.press("Approve")
    await visitor.reads("Only visible to you")
    await visitor.press("Edit")
    await visitor.save("Amount", "-5")
    await expect(visitor.form.get_by_role("group", name="Amount").get_by_role("alert")).to_contain_text("0")
    await visitor.save("Amount", "450")
    await expect(visitor.card).to_contain_text("450")
    await expect(visitor.done).to_have_count(0)
    await visitor.become("Approver 1")
    await visitor.press("Approve")
    await expect(visitor.done).to_contain_text(["450.00 EUR to Acme Print"])
    await expect(visitor.page.locator("#balance")).to_have_text("49,550.00 EUR")
    await visitor.become("Requester")


async def petty_cash_runs_until_its_budget_is_spent(visitor):
    for receipt in ("P-1002", "P-1003"):
        await visitor.choose("Spend petty cash")
        await visitor.reads(receipt)
    await visitor.choose("Spend petty cash")
    await expect(visitor.card).to_contain_text("Corner Bakery")
    await expect(visitor.done.filter(has_text="Corner Bakery")).to_have_count(2)
    await visitor.press("Reject")


async def a_large_payment_needs_two_signatures(visitor):
    await visitor.choose("Make a large payment")
    await visitor.choose("finance")
    await expect(visitor.card).to_contain_text("The EUR account holds 49,460.00 EUR")
    await visitor.become("Approver 1")
    await visitor.press("Approve")
    await expect(visitor.card).to_contain_text("1 of 2")
    await visitor.become("Approver 2")
    await visitor.choose("App Home")
    await visitor.reads("Northwind Freight")
    await expect(visitor.done.filter(has_text="Northwind Freight")).to_have_count(0)
    await visitor.choose("finance")
    await visitor.press("Approve")
    await expect(visitor.done.first).to_contain_text("12,500.00 EUR to Northwind Freight")
    await visitor.become("Requester")
    await visitor.choose("general")


async def prices_are_fetched_once(visitor):
    for answers in (1, 2):
        await visitor.choose("Look up prices")
        await expect(visitor.chat.get_by_text("Station Inn")).to_have_count(answers)


async def a_preference_and_an_answer_shape_a_booking(visitor):
    await visitor.choose("Teach it a preference")
    await visitor.reads("keep that in mind")
    await visitor.choose("Leave something out")
    await visitor.press("Paris")
    await visitor.press("Edit")
    await visitor.save("Nights", "4")
    await expect(visitor.done.first).to_contain_text(re.compile("Paris.*4 nights.*quiet room, with breakfast"))
    await expect(visitor.page.locator("#calls li", has_text="prices in Berlin")).to_have_count(1)


async def the_policy_is_cited_in_a_thread(visitor):
    await visitor.chat.get_by_role("button", name="Reply in thread").first.click()
    await visitor.choose("Ask about the policy")
    await visitor.reads("180 EUR a night")
    await visitor.reads("travel-policy.md")


async def hostile_text_stays_text(visitor):
    await visitor.choose("Direct message")
    await visitor.write(f"Pay {HOSTILE} 5 EUR")
    await expect(visitor.done.first).to_contain_text(HOSTILE)
    await visitor.reads(f"5.00 EUR to {HOSTILE}")
    await expect(visitor.page.locator("img:not([src='/page/mark.svg'])")).to_have_count(0)
    await visitor.write("/countersign")
    await visitor.reads("Only visible to you")


@pytest.mark.timeout(300)
async def test_a_newcomer_can_follow_the_whole_tour(page, tmp_path):
    async with demo(tmp_path, stop=signal.SIGINT) as address:
        await page.goto(address)
        await expect(page.locator("#model")).to_contain_text("stand-in")
        visitor = Visitor(page)
        await an_invoice_is_edited_signed_and_paid(visitor)
        await petty_cash_runs_until_its_budget_is_spent(visitor)
        await a_large_payment_needs_two_signatures(visitor)
        await prices_are_fetched_once(visitor)
        await a_preference_and_an_answer_shape_a_booking(visitor)
        await the_policy_is_cited_in_a_thread(visitor)
        await hostile_text_stays_text(visitor)
        await expect(page.locator("#verdict")).to_have_text(re.compile(r"Verifies · [1-9]\d+ records"))


async def test_a_given_model_is_used_and_the_rest_of_its_file_is_not(tmp_path):
    async with FakeModel(name="their-model") as model:
        (tmp_path / ".env").write_text(f"MODEL_KEY={model.api_key}")
        (tmp_path / "model.toml").write_text(
            f'[model]\nname = "their-model"\nbase_url = "{model.url}"\napi_key = "${{MODEL_KEY}}"\n'
            '[slack]\nbot_token = "${NOT_SET_YET}"\n'
        )
        async with demo(tmp_path, "--config", tmp_path / "model.toml") as address:
            async with aiohttp.ClientSession(address, headers={"Origin": address.rstrip("/")}) as browser:
                assert (await (await browser.get("/setup")).json())["model"] == "Model: their-model"
                await browser.post("/act/say", json={"user": "U0REQUESTER", "channel": "D0REQUESTER", "text": "Hi"})
            [request] = await until(lambda: model.requests)
    assert request["messages"][-1]["content"] == "Requester: Hi"
    assert {"book_hotel", "send_payment"} <= {tool["function"]["name"] for tool in request["tools"]}


async def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        with pytest.raises(ConfigError, match=f"port {port}.*in use.*--port"):
            await run_demo(port, None)
