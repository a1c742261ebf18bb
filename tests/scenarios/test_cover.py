"""Cover: a delegate signs in the place of someone who is away."""

from datetime import UTC, datetime, timedelta

from tests.support.team import slack_only, sqlite_only

ALONE = 'default_rule.approvers = ["<approver>"]\n'
NOT_AN_APPROVER = "You are not an approver for this request."


def day(ahead):
    return (datetime.now(UTC) + timedelta(ahead)).date()


async def away(chat, absent, delegate):
    return await chat.command(f"away <@{chat.bare_id(delegate)}> until {day(3)}", by=absent)


async def test_a_delegate_signs_in_the_place_of_someone_who_is_away(team, chat, bank):
    await team.start('default_rule = { approvers = ["<finance-group>"], channel = "<#finance>" }')
    card = await team.ask(card_in="finance")

    assert "@Colleague may sign in your place until <time>." in (await away(chat, "approver", "colleague")).text

    assert "1 request waits" in (await chat.expect("Approver is away, and has named you", "dm:colleague")).text
    await chat.changed(card, "@Colleague covers for @Approver until <time>.")
    assert "You cover for @Approver" in (await chat.command("away", by="colleague")).text
    await chat.click(await chat.command("waiting", by="colleague"), "Send me the card", by="colleague")
    await team.settled()  # the card that they asked for replaces any that the cover brought
    await chat.click(await chat.card("dm:colleague"), "Approve", by="colleague")

    await chat.changed(card, "Approved by @Colleague in place of @Approver. Done.")
    records = {each["event"]: each for each in await team.audit()}
    absent, delegate = chat.user("approver"), chat.user("colleague")
    assert (records["cover_set"]["actor"], records["cover_set"]["delegate"]) == (absent, delegate)
    assert (records["voted"]["actor"], records["voted"]["in_place_of"]) == (delegate, absent)
    assert records["approved"]["cover"] == {delegate: absent}
    assert bank.metas[0]["signers"] == [delegate]
    await team.settled()

    later = await team.ask(payee="Bolt", amount=5, card_in="dm:colleague")
    await chat.click(later, "Reject", by="colleague")
    await chat.changed(later, "Rejected by @Colleague in place of @Approver.")


@slack_only
@sqlite_only
async def test_cover_ends_with_its_day_or_when_it_is_ended_and_its_signatures_stay(team, chat):
    both = 'default_rule = { approvers = ["<approver>", "<second>"], quorum = 2 }'
    await team.start(both)
    await away(chat, "approver", "colleague")
    signed, unsigned = await team.ask(), await team.ask(payee="Bolt", amount=5)
    await chat.click(signed, "Approve", by="colleague")

    assert "Nobody covers for you." in (await chat.command("away off", by="approver")).text
    assert (await chat.click(unsigned, "Approve", by="colleague")).note == NOT_AN_APPROVER
    await team.settled()
    assert not any("covers for" in seen.text for seen in chat.messages())
    await away(chat, "approver", "colleague")
    team.skip(days=4)
    assert (await chat.click(unsigned, "Approve", by="colleague")).note == NOT_AN_APPROVER

    await team.start(both.replace("quorum", 'name = "renamed", quorum'))
    await chat.click(signed, "Approve", by="second")
    await chat.changed(signed, "Approved by @Colleague in place of @Approver, @Second. Done.")


@slack_only
@sqlite_only
async def test_cover_gives_nobody_two_signatures(team, chat, bank):
    await team.start('default_rule = { approvers = ["<approver>", "<second>"], quorum = 2 }')
    await away(chat, "approver", "colleague")
    await away(chat, "second", "colleague")
    card = await team.ask()

    await chat.click(card, "Approve", by="colleague")

    assert "You have already signed" in (await chat.click(card, "Approve", by="colleague")).note
    assert "Your delegate has already signed" in (await chat.click(card, "Approve", by="approver")).note
    await chat.command("away off", by="second")
    other = await team.ask(payee="Bolt", amount=5)
    await chat.click(other, "Approve", by="approver")
    assert "The person you cover for has already signed" in (await chat.click(other, "Approve", by="colleague")).note
    assert bank.calls == []


@slack_only
@sqlite_only
async def test_cover_is_not_passed_on_and_never_serves_an_author(team, chat, bank):
    await team.start('default_rule.approvers = ["<approver>", "<outsider>"]')
    await away(chat, "approver", "colleague")
    assert "That cannot be passed on." in (await away(chat, "colleague", "second")).text
    assert (await chat.click(await team.ask(), "Approve", by="second")).note == NOT_AN_APPROVER

    own = await team.ask(by="colleague", payee="Bolt", amount=1)
    assert "You asked for this" in (await chat.click(own, "Approve", by="colleague")).note
    theirs = await team.ask(by="approver", payee="Bolt", amount=2)
    assert "Cover does not apply" in (await chat.click(theirs, "Approve", by="colleague")).note
    assert "covers for" not in own.text + theirs.text
    assert bank.calls == []


@slack_only
@sqlite_only
async def test_a_rule_can_forbid_cover_and_cover_gives_no_grant(team, chat):
    await team.start(ALONE + 'default_rule.buttons = ["approve", "always"]')
    await away(chat, "approver", "colleague")
    card = await team.ask()
    assert "not give a grant" in (await chat.click(card, "Always allow", by="colleague")).note
    await team.start('default_rule = { approvers = ["<approver>", "<second>"], quorum = 2 }')
    await chat.click(card, "Approve", by="colleague")
    await chat.changed(card, "Signed: 1 of 2 · @Colleague in place of @Approver")

    await team.start(ALONE + "default_rule.cover = false")

    await chat.changed(card, "Signed: 0 of 1")
    assert (await chat.click(card, "Approve", by="colleague")).note == NOT_AN_APPROVER


@sqlite_only
async def test_what_cannot_be_cover_is_refused_with_the_cause(team, chat):
    await team.start(ALONE + f'people.Ben.{chat.platform} = "{chat.bare_id("colleague")}"')
    for typed, cause in [
        ("ben", "Name your delegate and your last day away"),
        ("ben 03/04/2031", "Name your delegate and your last day away"),
        ("ben 2031-02-30", "There is no day 2031-02-30."),
        (f"ben {day(-2)}", "The last day must be from today"),
        (f"ben {day(400)}", "The last day must be from today"),
        (f"@nobody {day(3)}", "I do not know who that is."),
        (f"<@1> <@2> {day(3)}" if chat.platform == "discord" else f"<@U1> <@U2> {day(3)}", "Name one delegate."),
        (f"{chat.user('approver')} {day(3)}", "You cannot cover for yourself."),
        (f"{chat.user('outsider')} {day(3)}", "cannot cover for you."),
    ]:
        assert cause in (await chat.command(f"away {typed}", by="approver")).text, typed
    assert await team.count("covers") == 0
    assert "@Colleague may sign" in (await chat.command(f"AWAY  @ben   {day(1)}", by="approver")).text
