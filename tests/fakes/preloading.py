"""Imported by the server that forks the bots. It fills the caches that hold no data of a run."""

import gc

from bot.chat.forget_intent import asks_to_forget
from bot.recall.word_vectors import WordVectors

asks_to_forget("forget it")
WordVectors()
gc.freeze()
