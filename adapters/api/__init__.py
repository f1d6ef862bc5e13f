"""The HTTP server: the API for other people's bots, and the way in to the web interface."""
