"""`/chips`: editing them, looking at them, and whole books of them."""
