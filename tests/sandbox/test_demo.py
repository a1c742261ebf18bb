"""The real `countersign demo` process, used from a browser."""

import re
import signal
import socket

import aiohttp
import pytest
from playwright.async_api import expect
from pypdf import PdfReader

from agent_core.errors import ConfigError
from bots.sandbox.demo import run_demo
from tests.sandbox.visiting import Visitor, demo
from tests.support import files
from tests.support.chat import until
from tests.support.model import FakeModel

HOSTILE = "<img src=x onerror=alert(1)> *Ltd* <!channel>"


async def an_invoice_is_edited_signed_and_paid(visitor):
    await visitor.choose("Pay an invoice")
    await visitor.press("Approve")
    await visitor.reads("Only visible to you")
    await visitor.press("Edit")
    await visitor.save("Amount", "-5")
    await expect(visitor.form.get_by_role("group", name="Amount").get_by_role("alert")).to_contain_text("0")
    await visitor.save("Amount", "450")
    await expect(visitor.card).to_contain_text("450")
    await expect(visitor.chat.get_by_role("article").filter(has=visitor.card)).to_be_focused()
    await visitor.card.get_by_role("link", name="See the message").click()
    await expect(visitor.chat.get_by_role("article").first).to_be_focused()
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


async def the_forged_twin_is_caught_and_opens(visitor):
    await visitor.choose("Pay its forged twin")
    await expect(visitor.card.locator(".warning")).to_contain_text(re.compile("GB33 BUKB.*not the account.*DE89 3704"))
    await visitor.become("Approver 1")
    await visitor.card.get_by_role("link", name="invoice-4412.pdf").click()
    async with visitor.page.expect_download() as download:
        await visitor.form.get_by_role("link", name="Download").click()
    assert "new bank details" in PdfReader(await (await download.value).path()).pages[0].extract_text()
    await visitor.form.get_by_role("button", name="Close").click()
    await visitor.press("Reject")
    await expect(visitor.card).to_have_count(0)


async def a_large_payment_is_edited_and_signed_in_two_stages(visitor):
    await visitor.choose("Make a large payment")
    await visitor.card.get_by_role("button", name="#finance").click()
    await expect(visitor.card).to_contain_text("The EUR account holds 49,460.00 EUR")
    await visitor.sign("Approver 2")
    await expect(visitor.chat.locator(".private")).to_contain_text("manager")
    await visitor.sign("Manager")
    await expect(visitor.card).to_contain_text("1 of 3")
    await visitor.sign("Approver 1", "Edit")
    await visitor.save("Amount", "12000")
    await expect(visitor.card).to_contain_text(re.compile("12,000.00.*0 of 3", re.DOTALL))
    for count, role in enumerate(["Manager", "Approver 2"], 1):
        await visitor.sign(role)
        await expect(visitor.card).to_contain_text(f"{count} of 3")
    await visitor.become("Approver 3")
    await visitor.choose("App Home")
    await visitor.reads("Northwind Freight")
    await expect(visitor.done.filter(has_text="Northwind Freight")).to_have_count(0)
    await visitor.choose("finance")
    await visitor.press("Approve")
    await expect(visitor.done.first).to_contain_text("12,000.00 EUR to Northwind Freight")
    await visitor.become("Requester")
    await visitor.choose("general")


async def a_sheet_is_paid_but_for_its_changed_account(visitor):
    await visitor.choose("Pay a spreadsheet")
    await expect(visitor.card.locator(".warning")).to_contain_text("Dune Couriers")
    await visitor.sign("Approver 1", "Approve all")
    await visitor.reads("4 of 5 ran")
    await expect(visitor.page.locator("#balance")).to_have_text("35,645.60 EUR")
    await expect(visitor.done.filter(has_text="Dune Couriers")).to_have_count(0)
    await visitor.press("Reject all")
    await visitor.save("Reason", "The account has changed")
    await expect(visitor.card).to_have_count(0)


async def a_file_of_ones_own_is_read(visitor):
    await visitor.become("Requester")
    async with visitor.page.expect_file_chooser() as chooser:
        await visitor.page.get_by_role("button", name="Attach").click()
    invoice = files.pdf(files.INVOICE.replace("1,250.40", "250.40"))
    await (await chooser.value).set_files({"name": "März #1.pdf", "mimeType": "application/pdf", "buffer": invoice})
    await visitor.write("Please pay this")
    await expect(visitor.card).to_contain_text(re.compile("250.40 EUR to Acme GmbH.*März #1.pdf", re.DOTALL))
    await visitor.press("Reject")
    await expect(visitor.card).to_have_count(0)


async def one_payment_is_followed_through_the_audit_panel(visitor):
    page, rows = visitor.page, visitor.page.locator("#audit summary")
    await expect(rows).to_have_count(50)
    await page.get_by_role("button", name="Show older records").click()
    await expect(rows.nth(50)).to_be_attached()
    await expect(rows.filter(has_text="click not accepted").first).to_be_attached()
    await expect(rows.filter(has_text="next stage asked").first).to_be_attached()
    option = page.locator("#filter option", has_text="450.00 EUR to Acme Print")
    await page.get_by_label("Show the records of").select_option(await option.get_attribute("value"))
    await expect(rows.last).to_contain_text(re.compile(r"asked.*\d:\d\d.*480.00 EUR to Acme Print.*by Requester"))
    await expect(rows.filter(has_text="approved")).to_contain_text(re.compile("450.00 EUR.*signed by Approver 1"))
    await expect(rows.filter(has_not_text="Acme Print")).to_have_count(0)


async def prices_are_fetched_once(visitor):
    for answers in (1, 2):
        await visitor.choose("Look up prices")
        await expect(visitor.chat.get_by_text("Station Inn")).to_have_count(answers)


async def a_preference_and_an_answer_shape_a_booking(visitor):
    await visitor.choose("Teach it a preference")
    await visitor.reads("keep that in mind")
    await visitor.choose("Leave something out")
    await visitor.press("Paris")
    booking = re.compile(r"Book [\w ]+ in Paris from \d{4}-")
    await expect(visitor.card).to_contain_text(booking)
    await visitor.press("Edit")
    await expect(visitor.form).to_contain_text(booking)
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
        await the_forged_twin_is_caught_and_opens(visitor)
        await petty_cash_runs_until_its_budget_is_spent(visitor)
        await a_large_payment_is_edited_and_signed_in_two_stages(visitor)
        await a_sheet_is_paid_but_for_its_changed_account(visitor)
        await a_file_of_ones_own_is_read(visitor)
        await prices_are_fetched_once(visitor)
        await a_preference_and_an_answer_shape_a_booking(visitor)
        await the_policy_is_cited_in_a_thread(visitor)
        await hostile_text_stays_text(visitor)
        await one_payment_is_followed_through_the_audit_panel(visitor)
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
