"""What the sandbox saw the app do."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Records:
    """Evidence for tests and benchmarks. A correct app leaves `violations` empty."""

    calls: Counter[str] = field(default_factory=Counter)
    violations: list[str] = field(default_factory=list)
    # User and group ids, "here", "channel" and "everyone", with the number of posts and edits that named each.
    notified: Counter[str] = field(default_factory=Counter)
    fetched: set[str] = field(default_factory=set)
    # Events that Slack gave up on after its last retry.
    lost_events: list[str] = field(default_factory=list)
