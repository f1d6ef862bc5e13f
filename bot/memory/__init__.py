"""Facts, summaries and notes: making them, finding them and forgetting them."""
