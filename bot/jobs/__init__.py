"""Background work: queued jobs and periodic tasks."""
