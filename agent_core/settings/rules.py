"""Settings for who must sign what."""

from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from agent_core.settings.base import Duration, Section

Limit = Annotated[Decimal, Field(gt=0)]
ButtonName = Literal["approve", "edit", "reply", "reject", "always"]


class BudgetSettings(Section):
    sum: str | None = None  # CEL; without it, calls are counted
    limit: Limit | dict[str, Limit]  # one figure, or one for each currency
    per: Duration


class PreviewSettings(Section):
    tool: str
    args: dict[str, str] = Field(default_factory=dict)  # CEL


class MoneySettings(Section):
    amount: str  # a path such as `args.amount`
    currency: str  # CEL, such as `args.currency` or `'EUR'`
    minor_units: bool = False


class DefaultRuleSettings(Section):
    name: str | None = Field(default=None, min_length=1, max_length=100)
    action: Literal["ask", "deny"] = "ask"
    approvers: tuple[str, ...] | None = None
    quorum: PositiveInt = 1
    self_approval: bool | None = None
    channel: str | None = None
    preview: PreviewSettings | None = None
    money: MoneySettings | None = None
    remind_after: Duration | None = None
    escalate_after: Duration | None = None
    escalate_to: tuple[str, ...] = ()
    expires_after: Duration = 7 * 86400
    buttons: tuple[ButtonName, ...] = ("approve", "edit", "reply", "reject")
    grant_for: Duration = 86400  # the longest grant that "always" offers

    @property
    def authors_may_sign(self) -> bool:
        return self.approvers is None if self.self_approval is None else self.self_approval


class RuleSettings(DefaultRuleSettings):
    tools: tuple[str, ...] = Field(min_length=1)
    when: str | None = None
    action: Literal["ask", "allow", "deny"] = "ask"  # type: ignore[assignment]
    budget: BudgetSettings | None = None
    cache_for: Duration | None = None
    cache_shared: bool = False


class PersonSettings(Section):
    slack: str | None = None
    discord: str | None = None
