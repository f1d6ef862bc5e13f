"""The trials. In each, Ana uses a limit to the full."""

from benchmarks.limits.inventory import TRIALS
from benchmarks.limits.trials import chips, files, history, memories, messages

__all__ = ["TRIALS", "chips", "files", "history", "memories", "messages"]
