"""Managing memories over HTTP."""

from agent_core.events import native_id
from tests.support.api import described
from tests.support.team import slack_only, sqlite_only

pytestmark = slack_only


async def remembered(api, by="asker"):
    listing = (await api.call("GET", "/memories", by)).body["memories"]
    return [(described(memory, "Memory")["text"], memory["shared"]) for memory in listing]


async def test_a_memory_is_added_used_corrected_and_deleted(api):
    await api.start()
    added, again = [await api.call("POST", "/memories", json={"text": "I fly economy"}) for _ in range(2)]
    assert (added.status, again.status, again.body) == (201, 200, added.body)
    await api.say("Book a flight")
    assert "I fly economy" in api.team.sent()

    changed = await api.call("PATCH", f"/memories/{added.body['id']}", json={"text": "I fly business", "shared": True})
    assert await remembered(api) == [("I fly business", True)]

    assert (await api.call("DELETE", f"/memories/{added.body['id']}")).failure == (404, "not_found")
    assert (await api.call("DELETE", f"/memories/{changed.body['id']}")).status == 204
    assert await remembered(api) == []


@sqlite_only
async def test_memories_are_their_owners_alone(api):
    await api.start()
    path = "/memories/" + (await api.call("POST", "/memories", json={"text": "I fly economy"})).body["id"]

    assert await remembered(api, "colleague") == []
    assert (await api.call("PATCH", path, "colleague", json={"shared": True})).failure == (404, "not_found")
    assert (await api.call("DELETE", path, "colleague")).failure == (404, "not_found")
    await api.call("DELETE", "/memories", "colleague")
    assert await remembered(api) == [("I fly economy", False)]

    await api.say("Book a flight")
    await api.call("DELETE", "/memories")
    assert (await remembered(api), await api.team.count("episodes")) == ([], 0)


@sqlite_only
async def test_a_linked_persons_memory_reaches_a_slack_channel_only_once_it_is_shared(api, chat):
    await api.start(people={"asker": {"slack": native_id(chat.user("asker"))}})
    added = await api.call("POST", "/memories", json={"text": "I fly economy"})
    await api.team.still_talks()
    assert "I fly economy" not in api.team.sent()

    await api.call("PATCH", f"/memories/{added.body['id']}", json={"shared": True})

    await api.team.still_talks()
    assert "I fly economy" in api.team.sent()
