"""Creates, finds and forgets facts, summaries and notes."""
