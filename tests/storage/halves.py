def half_emoji() -> str:
    """Return text that was cut in the middle of a surrogate pair."""
    return "tool \ud83d 🎉"
