"""Adapters translate and deliver. They decide nothing."""

import bot  # noqa: F401  # It serves the released names of both packages.
