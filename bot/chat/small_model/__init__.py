"""The prompt for a small model, which follows examples better than rules."""
