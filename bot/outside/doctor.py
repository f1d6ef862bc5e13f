"""Checks the outside tools for `wellkept doctor`. It calls none of them."""

import asyncio

from bot.clock import system_clock
from bot.config.tools import ToolServerSettings, ToolSettings
from bot.llm.model import Models
from bot.outside.servers import ToolServer
from bot.status import Finding
from bot.text.cleaning import counted, one_line, shortened

NAMES_CHARACTERS = 1000


async def check_tools(settings: ToolSettings, models: Models) -> list[Finding]:
    checks = (_check_server(name, server) for name, server in settings.servers.items())
    findings = [finding for found in await asyncio.gather(*checks) for finding in found]
    if settings.web_search or settings.web_fetch:
        works = any(model.traits.web for model in (models.reply, *models.choices.values()))
        hint = "Only Claude has them. For another model, add a search server to tools.servers."
        detail = "Admins can turn them on with /wellkept tools." if works else hint
        findings.append(Finding("Web tools", works, detail))
    return findings


async def _check_server(name: str, settings: ToolServerSettings) -> list[Finding]:
    server, subject = ToolServer(name, settings, system_clock), f"Tool server {name}"
    try:
        tools = await server.checked_tools()
    finally:
        await server.close()
    if server.problem:
        hint = (
            "Run its command yourself to see why" if settings.command else "Check its url and token"
        )
        return [Finding(subject, False, f"{server.problem} {hint}: see tools.servers.{name}.")]
    usable = sum(not tool.problem for tool in tools)
    detail = f"Connected, with {counted(usable, 'allowed tool')}."
    if others := [other for other in server.listed if other not in settings.tools]:
        names = shortened(one_line(", ".join(others)), NAMES_CHARACTERS)
        detail += f" To allow more, add them to tools.servers.{name}.tools: {names}"
    problems = (f"{tool.name}: {tool.problem}" for tool in tools if tool.problem)
    return [Finding(subject, True, detail), *(Finding(subject, False, text) for text in problems)]
