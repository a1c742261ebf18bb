"""Slack messages as a person reads them."""

import html
import re

from markdown_it import MarkdownIt

FINANCE_GROUP = "S0FINANCE"


class Reader:
    """Turns blocks into the words that a person reads."""

    _MRKDWN = re.compile(
        r"```\n?(?P<fence>.*?)\n?```|`(?P<code>[^`\n]+)`|<(?P<token>[^<>]+)>"
        r"|(?<!\w)(?P<mark>[*_~])(?P<styled>\S(?:[^\n]*?\S)??)(?P=mark)(?!\w)|(?<![^\n])(?:>|&gt;) ",
        re.DOTALL,
    )

    def __init__(self, workspace):
        self._workspace = workspace
        self._markdown = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])

    def message(self, message):
        return self.blocks(message.blocks) if message.blocks else self._read({"type": "mrkdwn", "text": message.text})

    def blocks(self, blocks):
        return "\n".join(filter(None, map(self._read, blocks)))

    def _read(self, node):
        match node["type"]:
            case "plain_text":
                return _unescape(node["text"])
            case "text":
                return node["text"]
            case "mrkdwn":
                return _unescape(self._MRKDWN.sub(self._unmark, node["text"]))
            case "markdown":
                return html.unescape(re.sub(r"<[^>]+>", "", self._markdown.render(node["text"]))).strip()
            case "section" | "header" | "input":
                parts = [node.get("text"), *node.get("fields", []), node.get("label"), node.get("hint")]
                return self.blocks(filter(None, parts))
            case "context":
                return " ".join(map(self._read, node["elements"]))
            case "rich_text" | "rich_text_list":
                return self.blocks(node["elements"])
            case "rich_text_section" | "rich_text_quote" | "rich_text_preformatted":
                return "".join(map(self._read, node["elements"]))
            case _:
                return self._span(node)

    def _span(self, node):
        match node["type"]:
            case "link":
                return node.get("text") or node["url"]
            case "user" | "channel" | "usergroup":
                return self._name(node[f"{node['type']}_id"])
            case "broadcast":
                return f"@{node['range']}"
            case "date":
                return "<time>"
            case "emoji":
                return f":{node['name']}:"
        return ""

    def _unmark(self, match):
        if match["styled"]:
            return self._MRKDWN.sub(self._unmark, match["styled"])
        if not match["token"]:
            return match["fence"] or match["code"] or ""
        target, _, label = match["token"].partition("|")
        if target.startswith("!date"):
            return "&lt;time&gt;"
        if target.startswith(("@", "#", "!")):
            return self._name(target[1:].removeprefix("subteam^"))
        return label or target

    def _name(self, target):
        if target in self._workspace.channels:
            return f"#{self._workspace.channels[target].name}"
        if target in self._workspace.users:
            return f"@{self._workspace.users[target].name}"
        return "@finance" if target == FINANCE_GROUP else f"@{target}"


def _unescape(text):
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
