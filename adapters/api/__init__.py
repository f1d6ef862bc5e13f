"""The HTTP server, which serves the API and the web interface."""
