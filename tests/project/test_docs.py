"""The manual's examples load, and its links lead somewhere."""

import re
import tomllib
from pathlib import Path

import pytest
from typer.main import get_command

from agent_core.settings import parse_settings
from bots.cli import application

ROOT = Path(__file__).parents[2]
PAGES = {page: page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
EXAMPLES = {
    f"{page.name}-{number}": example
    for page, text in PAGES.items()
    for number, example in enumerate(re.findall(r"```toml\n(.*?)```", text, re.DOTALL), 1)
}
MINIMAL = {
    "model": {"name": "any", "base_url": "http://127.0.0.1:1/v1"},
    "slack": {"bot_token": "xoxb-1", "app_token": "xapp-1"},
}


@pytest.mark.parametrize("example", EXAMPLES.values(), ids=EXAMPLES)
def test_each_config_example_loads(example, tmp_path):
    names = re.findall(r"\$\{(\w+)\}", example)
    values = {name: "postgresql://db/countersign" if name == "DATABASE_URL" else name * 8 for name in names}
    (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name, value in values.items()))
    (tmp_path / "mcp.json").write_text('{"mcpServers": {"files": {"command": "srv"}}}')
    document = tomllib.loads(example)

    assert parse_settings(MINIMAL | document, tmp_path).model_fields_set >= document.keys()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_to_a_file_and_a_heading(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", PAGES[page], flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = (page.parent / path).resolve() if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", PAGES[target], re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    assert [
        page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in PAGES[ROOT / "README.md"]
    ] == []


def test_every_command_is_in_the_reference():
    def usages(prefix, command):
        inner = getattr(command, "commands", None)
        return [usage for name in inner for usage in usages(f"{prefix} {name}", inner[name])] if inner else [prefix]

    reference = PAGES[ROOT / "docs" / "commands.md"]
    assert [usage for usage in usages("countersign", get_command(application())) if usage not in reference] == []
