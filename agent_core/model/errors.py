"""How a call to the model fails."""

from agent_core.errors import CountersignError


class ModelError(CountersignError):
    """The model gave no reply. The message is one plain sentence, without secrets, fit to show to the asker."""


class ContextOverflowError(ModelError):
    """The request was longer than the model's context window. A shorter one may pass."""


class TransientModelError(ModelError):
    """The same request may pass in a moment."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after
