"""Trials of reminders: kills while sending, several processes, and many that wait."""
