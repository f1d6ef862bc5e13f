"""The core of Wellkept. It imports no platform SDK and no web framework."""

from bot import _moved

_moved.install()
