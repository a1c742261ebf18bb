"""After a change of rules, the review of all waiting requests runs beside each request's own job."""

from agent_core.approvals import request_rows
from tests.scenarios.test_changed_rules import escalating
from tests.support.team import slack_only, sqlite_only


@slack_only
@sqlite_only
async def test_a_review_that_ends_late_does_not_undo_an_escalation(team, chat):
    await team.start(default_rule=escalating(chat))
    await team.ask(at="private")
    await team.settled()
    (as_it_was,) = await team.service.database.read(request_rows.find)
    await team.stop()
    team.skip(hours=2)
    await team.start(default_rule=escalating(chat, to="colleague"))
    await chat.expect("Escalated", "private")

    assert (await team.service.approvals.runs.routing.review(as_it_was)).escalated

    await team.settled()
    assert [record["event"] for record in await team.audit()].count("escalated") == 1
