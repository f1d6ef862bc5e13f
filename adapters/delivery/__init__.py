"""What every chat platform needs in order to post a reply: splitting and pacing."""
