"""A strict Slack on loopback, for the demo and the tests. Start from `server.SlackSandbox`."""
