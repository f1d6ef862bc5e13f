"""Parses in this process, for tests that keep many files: a child takes a while to start."""

from unittest.mock import patch

from bot.parsing import child, process


async def _in_process(request, _seconds):
    header, _, data = request.partition(b"\n")
    return child.answer(*child.read_header(header), data)


def without_child_processes():
    return patch.object(process, "_run_child", _in_process)
