"""The front ends: chat platforms, the HTTP API, the command line and the demo."""
