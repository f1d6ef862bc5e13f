"""What the Discord and Slack adapters share: splitting, pacing, caching and stopping."""
