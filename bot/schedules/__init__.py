"""Reminders and digests as plain values: their times, their repeats and their wording."""
