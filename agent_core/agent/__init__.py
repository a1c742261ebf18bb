"""The graph, and the model that it talks to."""
