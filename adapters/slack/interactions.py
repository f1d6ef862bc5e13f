"""Slash commands, buttons, forms and the message shortcut."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from adapters.delivery.cache import Cache
from adapters.slack import forms
from adapters.slack.api import Json, SlackError
from adapters.slack.blocks import Press
from adapters.slack.files import attachment
from adapters.slack.forms import Origin
from adapters.slack.history import SlackReader
from adapters.slack.home import NEWS, Home
from adapters.slack.notices import NoticeSender
from adapters.slack.workspace import Workspace, thread_of
from bot.answers import Action, Answer, Form
from bot.commands.request import Call
from bot.wellkept import Wellkept

_OPEN_FORM_SECONDS = 30 * 60
_BUTTON_LINE_LIMIT = 300
"""Even fully escaped, such a line fits a button's 2,000 characters."""


class Interactions:
    """Runs each interaction as a command from the user who triggered it."""

    def __init__(self, wellkept: Wellkept, workspace: Workspace, home: Home) -> None:
        self._commands = wellkept.commands
        self._workspace = workspace
        self._home = home
        self._shortcut_messages = Cache[Json](_OPEN_FORM_SECONDS, size=1000)

    async def typed(self, body: Json) -> None:
        """Run a typed slash command."""
        origin = Origin(body["channel_id"], response_url=body["response_url"])
        line = await self._workspace.text(f"{body['command']} {body.get('text') or ''}".strip())
        result = await self._commands.run(await self._call(body["user_id"], origin, line))
        if answer := await self._unless_form_opens(result, line, origin, body):
            await self._show(body["user_id"], origin, answer)

    async def pressed(self, body: Json) -> None:
        """Run a button's command."""
        user, press = body["user"]["id"], Press.read(body["actions"][0]["value"])
        at_home = body.get("view", {}).get("type") == "home"
        origin = Origin("")
        if not at_home:
            origin = Origin(body["channel"]["id"], press.within, body.get("response_url", ""))
        result = await self._commands.run(await self._call(user, origin, press.command))
        if not (answer := await self._unless_form_opens(result, press.command, origin, body)):
            return
        replacing = press.replaces and not answer.failed
        if at_home:
            await self._show_at_home(user, answer, press.within if replacing else NEWS)
        else:
            # Replacing a message that others can read would show them a private answer.
            private = body.get("container", {}).get("is_ephemeral", False)
            async with answer.delivering():
                await self._sender(user, origin).whisper(answer, replacing=replacing and private)

    async def remember_that(self, body: Json) -> None:
        """Open the form for keeping a message."""
        line = f"/{self._commands.root_name('remember')}"
        await self._shortcut(body, "Remember that", line, {"trim": "yes"})

    async def remind_me(self, body: Json) -> None:
        """Open the form for a reminder of a message."""
        await self._shortcut(body, "Remind me", "/wellkept remind", {})

    async def _shortcut(self, body: Json, title: str, line: str, more: Mapping[str, str]) -> None:
        user, message, channel = body["user"]["id"], body["message"], body["channel"]["id"]
        origin = Origin(channel, thread_of(message), body.get("response_url", ""), message["ts"])
        self._shortcut_messages.put(f"{channel} {message['ts']}", message)
        # The trigger lasts three seconds, so the modal opens before there is anything to show.
        waiting = forms.notice(title, Answer("One moment…"))
        opened = await self._view("views.open", waiting, trigger_id=body["trigger_id"])
        call = await self._call(user, origin, line, {"message": message["ts"], **more})
        answer = await self._commands.run(call)
        view = forms.notice(title, answer)
        if answer.form:
            view = self._modal(answer.form, origin)
        if not opened or not await self._view("views.update", view, view_id=opened):
            await self._show(user, origin, answer)

    async def submitted(self, body: Json, ack: asyncio.Future[Json]) -> None:
        """Run a form's command. If `ack` is still pending, an error keeps the form open."""
        user, view = body["user"]["id"], body["view"]
        line, origin = forms.purpose(view)
        arguments, file = forms.entries(view)
        call = await self._call(user, origin, line, arguments)
        if file:
            call = replace(call, file=attachment(self._workspace.api, file))
        answer = await self._commands.run(call)
        if ack.done():
            await self._show(user, origin, answer)
        elif answer.failed:
            ack.set_result(forms.field_error(view, answer))
            await answer.undelivered()  # A field's error has no room for the privacy notice.
        elif answer.form:
            modal = self._modal(answer.form, origin)
            ack.set_result({"response_action": "update", "view": modal})
        else:
            ack.set_result({})
            await self._show(user, origin, answer)

    async def suggest(self, body: Json, ack: asyncio.Future[Json]) -> None:
        """Offer choices for a field, including the typed text, since a menu takes no free text."""
        line, origin = forms.purpose(body["view"])
        typed = body.get("value", "").strip()
        call = await self._call(body["user"]["id"], origin, line)
        values = await self._commands.suggest(call, body["block_id"], typed)
        if not ack.done():
            ack.set_result(forms.menu([*values, typed]))

    async def _call(
        self, user: str, origin: Origin, line: str, arguments: Mapping[str, str] | None = None
    ) -> Call:
        places = self._workspace.places
        place, member = await asyncio.gather(
            places.at(origin.channel, origin.thread) if origin.channel else places.dm_with(user),
            self._workspace.people.member(user),
        )
        place = await places.used_by(user, place)
        handed = self._shortcut_messages.peek(f"{origin.channel} {origin.handed}")
        reader = SlackReader(self._workspace, place, user, handed)
        return Call(place, member.speaker, line, arguments or {}, reader=reader)

    async def _unless_form_opens(
        self, answer: Answer, line: str, origin: Origin, body: Json
    ) -> Answer | None:
        if not answer.form:
            return answer
        view = self._modal(answer.form, origin)
        if await self._view("views.open", view, trigger_id=body["trigger_id"]):
            return None
        # The trigger probably expired. Pressing a button gives a new one.
        retry = (Action("Open the form", line),) if len(line) <= _BUTTON_LINE_LIMIT else ()
        return replace(answer, actions=answer.actions + retry)

    def _modal(self, form: Form, origin: Origin) -> Json:
        words = form.command.removeprefix("/").split()
        suggesting = {
            parameter.name
            for command in self._commands.all
            if words[0] in (command.root, self._commands.root_name(command.root))
            if command.name in ("", *words[1:2])
            for parameter in command.parameters
            if parameter.suggest
        }
        return forms.modal(form, origin, suggesting)

    async def _view(self, method: str, view: Json, **which: str) -> str:
        """Return the id of the view shown, or nothing if Slack would not show it."""
        with suppress(SlackError):
            shown = await self._workspace.api.call(method, view=view, **which)
            return str(shown.get("view", {}).get("id", "unknown"))
        return ""

    async def _show(self, user: str, origin: Origin, answer: Answer) -> None:
        if origin.channel:
            async with answer.delivering():
                await self._sender(user, origin).whisper(answer)
        else:
            await self._show_at_home(user, answer, NEWS)

    async def _show_at_home(self, user: str, answer: Answer, part: str) -> None:
        answer = await NoticeSender(self._workspace, user, channel=user).send_extras(answer)
        await self._home.publish(user, {part: answer})

    def _sender(self, user: str, origin: Origin) -> NoticeSender:
        channel, thread = origin.channel, origin.thread
        return NoticeSender(self._workspace, user, channel, thread, origin.response_url)
