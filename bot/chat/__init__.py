"""Conversations, the turn and the prompt."""
