"""What the running bot counts about itself."""

from prometheus_client import CollectorRegistry, Counter, Histogram

_SECONDS = (0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120)


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        self.tokens = Counter("countersign_tokens", "Model tokens used", ["direction"], registry=self.registry)
        self.errors = Counter(
            "countersign_errors", "Failures, by where they happened", ["kind"], registry=self.registry
        )
        self.seconds = Histogram(
            "countersign_seconds", "How long each stage takes", ["stage"], buckets=_SECONDS, registry=self.registry
        )

    def count_tokens(self, sent: int, received: int) -> None:
        self.tokens.labels("input").inc(sent)
        self.tokens.labels("output").inc(received)
