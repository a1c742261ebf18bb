"""What one person sees of the sandbox, as JSON for the page."""

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from bots.sandbox.slack.server import SlackSandbox
from bots.sandbox.slack.views import View
from bots.sandbox.slack.workspace import BOT_USER, Json, Message


def snapshot(slack: SlackSandbox, user: str) -> Json:
    markdown = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"])
    channels = [
        {
            "id": channel.id,
            "name": channel.name,
            "is_dm": channel.kind == "im",
            "messages": [_message(message, markdown) for message in channel.seen_by(user)],
        }
        for channel in slack.workspace.channels.values()
        if user in channel.members
    ]
    return {
        "user": user,
        "bot": BOT_USER,
        "names": {each.id: each.name for each in slack.workspace.users.values()},
        "channels": channels,
        "home": _view(slack.views.homes.get(user)),
        "modal": _view(slack.views.modals.get(user)),
    }


def _message(message: Message, markdown: MarkdownIt) -> Json:
    blocks = [
        block | {"tree": _tree(SyntaxTreeNode(markdown.parse(block["text"])))} if block["type"] == "markdown" else block
        for block in message.blocks
    ]
    return {
        "ts": message.ts,
        "user": message.user,
        "text": message.text,
        "blocks": blocks,
        "thread_ts": message.thread_ts,
        "is_private": bool(message.only_for),
        "reactions": message.reactions,
    }


def _tree(node: SyntaxTreeNode) -> Json:
    """Markdown travels as a tree, so that the page never has to treat a string as HTML."""
    children = [_tree(child) for child in node.children]
    if node.is_root:
        return {"type": "root", "children": children}
    return {"type": node.type, "tag": node.tag, "text": node.content, "attrs": node.attrs, "children": children}


def _view(view: View | None) -> Json | None:
    return view and {**view.body, "id": view.id, "hash": view.hash, "entered": view.entered}
