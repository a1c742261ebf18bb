"""The HTTP server: health, metrics, Slack's events and the API."""
