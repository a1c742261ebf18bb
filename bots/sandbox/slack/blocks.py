"""Block Kit's documented shapes and limits. What is not modelled here is refused."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Annotated, Any, Generic, Literal, Self, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from agent_core.text import Json

Max24 = Annotated[str, Field(min_length=1, max_length=24)]
Max75 = Annotated[str, Field(min_length=1, max_length=75)]
Max150 = Annotated[str, Field(min_length=1, max_length=150)]
Max255 = Annotated[str, Field(min_length=1, max_length=255)]
Max2000 = Annotated[str, Field(min_length=1, max_length=2000)]
Max3000 = Annotated[str, Field(min_length=1, max_length=3000)]
Number = Annotated[str, Field(pattern=r"^-?\d+(\.\d+)?$")]
Day = Annotated[str, Field(pattern=r"^\d{4}-\d\d-\d\d$"), AfterValidator(date.fromisoformat)]
Length = TypeVar("Length")


def _refuse_repeats(name: str, values: Iterable[str | None]) -> None:
    if repeated := [value for value, count in Counter(values).items() if value and count > 1]:
        raise ValueError(f"{name} {repeated[0]!r} is used twice")


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)


class Plain(Strict, Generic[Length]):
    type: Literal["plain_text"]
    text: Length
    emoji: bool = True


class Mrkdwn(Strict, Generic[Length]):
    type: Literal["mrkdwn"]
    text: Length
    verbatim: bool = False


class Element(Strict):
    action_id: Max255 | None = None


class Button(Element):
    type: Literal["button"]
    text: Plain[Max75]
    value: Max2000 | None = None
    url: Max3000 | None = None
    style: Literal["primary", "danger"] = "primary"
    accessibility_label: Max75 | None = None


class TextInput(Element):
    type: Literal["plain_text_input"]
    initial_value: Annotated[str, Field(max_length=3000)] = ""
    placeholder: Plain[Max150] | None = None
    multiline: bool = False
    min_length: Annotated[int, Field(ge=0, le=3000)] = 0
    max_length: Annotated[int, Field(ge=1, le=3000)] = 3000
    focus_on_load: bool = False


class NumberInput(Element):
    type: Literal["number_input"]
    is_decimal_allowed: bool
    initial_value: Number | None = None
    min_value: Number | None = None
    max_value: Number | None = None
    placeholder: Plain[Max150] | None = None


class DatePicker(Element):
    type: Literal["datepicker"]
    initial_date: Day | None = None
    placeholder: Plain[Max150] | None = None


class Option(Strict):
    text: Plain[Max75] | Mrkdwn[Max75]
    value: Max150
    description: Plain[Max75] | None = None


class Select(Element):
    type: Literal["static_select"]
    options: Annotated[list[Option], Field(min_length=1, max_length=100)]
    initial_option: Option | None = None
    placeholder: Plain[Max150] | None = None

    @model_validator(mode="after")
    def _starts_from_its_options(self) -> Self:
        _refuse_repeats("option value", (option.value for option in self.options))
        if self.initial_option and self.initial_option not in self.options:
            raise ValueError("an initial option must equal one of the options")
        return self


class Span(Strict):
    style: dict[Literal["bold", "italic", "strike", "code"], bool] | None = None


class TextSpan(Span):
    type: Literal["text"]
    text: Annotated[str, Field(min_length=1)]


class LinkSpan(Span):
    type: Literal["link"]
    url: Max3000
    text: str = ""


class UserSpan(Span):
    type: Literal["user"]
    user_id: Max255


class GroupSpan(Span):
    type: Literal["usergroup"]
    usergroup_id: Max255


class ChannelSpan(Span):
    type: Literal["channel"]
    channel_id: Max255


class BroadcastSpan(Span):
    type: Literal["broadcast"]
    range: Literal["here", "channel", "everyone"]


class EmojiSpan(Span):
    type: Literal["emoji"]
    name: Max255


class DateSpan(Span):
    type: Literal["date"]
    timestamp: int
    format: Max255
    fallback: str = ""


AnySpan = TextSpan | DateSpan | LinkSpan | UserSpan | GroupSpan | ChannelSpan | BroadcastSpan | EmojiSpan


class Paragraph(Strict):
    type: Literal["rich_text_section", "rich_text_preformatted", "rich_text_quote"]
    elements: Annotated[list[Annotated[AnySpan, Field(discriminator="type")]], Field(min_length=1)]
    border: int = 0


class RichList(Strict):
    type: Literal["rich_text_list"]
    style: Literal["bullet", "ordered"]
    elements: Annotated[list[Paragraph], Field(min_length=1)]
    indent: int = 0


class Block(Strict):
    block_id: Max255 | None = None


class Section(Block):
    type: Literal["section"]
    text: Annotated[Plain[Max3000] | Mrkdwn[Max3000], Field(discriminator="type")] | None = None
    fields: Annotated[list[Plain[Max2000] | Mrkdwn[Max2000]], Field(min_length=1, max_length=10)] | None = None
    accessory: Button | None = None
    expand: bool = False

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.text and not self.fields:
            raise ValueError("a section needs text or fields")
        return self


class Header(Block):
    type: Literal["header"]
    text: Plain[Max150]


class Context(Block):
    type: Literal["context"]
    elements: Annotated[list[Plain[Max3000] | Mrkdwn[Max3000]], Field(min_length=1, max_length=10)]


class Divider(Block):
    type: Literal["divider"]


class Actions(Block):
    type: Literal["actions"]
    elements: Annotated[list[Button], Field(min_length=1, max_length=25)]

    @model_validator(mode="after")
    def _has_distinct_actions(self) -> Self:
        _refuse_repeats("action_id", (button.action_id for button in self.elements))
        return self


class RichText(Block):
    type: Literal["rich_text"]
    elements: Annotated[list[Annotated[Paragraph | RichList, Field(discriminator="type")]], Field(min_length=1)]


class Markdown(Block):
    type: Literal["markdown"]
    text: Annotated[str, Field(min_length=1)]


class Input(Block):
    type: Literal["input"]
    label: Plain[Max2000]
    element: TextInput | NumberInput | DatePicker | Select = Field(discriminator="type")
    hint: Plain[Max2000] | None = None
    optional: bool = False


Layout = Section | Header | Context | Divider | Actions | RichText


class Surface(Strict):
    blocks: list[Any]

    @model_validator(mode="after")
    def _has_distinct_blocks(self) -> Self:
        _refuse_repeats("block_id", (block.block_id for block in self.blocks))
        return self


class MessageBody(Surface):
    blocks: Annotated[list[Annotated[Layout | Markdown, Field(discriminator="type")]], Field(max_length=50)]


class View(Surface):
    blocks: Annotated[list[Annotated[Layout | Input, Field(discriminator="type")]], Field(max_length=100)]
    callback_id: Annotated[str, Field(max_length=255)] = ""
    private_metadata: Annotated[str, Field(max_length=3000)] = ""


class Home(View):
    type: Literal["home"]


class Modal(View):
    type: Literal["modal"]
    title: Plain[Max24]
    submit: Plain[Max24] | None = None
    close: Plain[Max24] | None = None

    @model_validator(mode="after")
    def _can_be_submitted(self) -> Self:
        if not self.submit and any(block.type == "input" for block in self.blocks):
            raise ValueError("a modal with an input block needs submit")
        return self


def nodes(value: Any) -> Iterator[Json]:
    """Yield every object in a Block Kit tree, in reading order."""
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            if isinstance(child, dict | list):
                yield from nodes(child)
