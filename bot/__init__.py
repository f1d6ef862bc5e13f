"""The core of Wellkept. It imports no platform SDK and no web framework."""
