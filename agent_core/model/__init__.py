"""The language model: any OpenAI-compatible server behind one small interface."""
