"""Slack: translates its events and commands for the core, and delivers what comes back."""
