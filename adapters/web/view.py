"""Gives each handler the operations and the ways to respond."""

import json
from dataclasses import dataclass, replace
from typing import Annotated

from fastapi import Depends, Form, Path, Query, Request, Response
from fastapi.responses import HTMLResponse
from jinja2 import Environment
from pydantic import Field

from adapters.web.exchanges import Exchanges
from adapters.web.sessions import Sessions
from bot.clock import first_zone
from bot.context import ChannelContext, SpeakerContext
from bot.events import Platform, Speaker
from bot.importing.uploaded import OpenExport
from bot.operations.registry import Operations
from bot.operations.space_memory import SpaceMemory
from bot.operations.transcripts import END
from bot.projects import local_speaker
from bot.records import Space
from bot.text.cleaning import shortened
from bot.wellkept import Wellkept

SENTENCE_LIMIT = 500
"""Events are sent in a header, and proxies limit header size."""


@dataclass(frozen=True, slots=True)
class Site:
    """State shared by all requests."""

    wellkept: Wellkept
    sessions: Sessions
    exchanges: Exchanges
    templates: Environment
    open_export: OpenExport | None = None


class View:
    """One request's context."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.site: Site = request.app.state.site
        operations: Operations = self.site.wellkept.operations
        self.operations = operations
        self.settings = self.site.wellkept.settings
        self.projects = operations.projects
        self.spaces = operations.spaces
        self.personas = operations.personas
        self.chips = operations.chips
        self.transcripts = operations.transcripts

    async def in_chat(self, chat_id: int) -> SpeakerContext:
        return await self._visit(await self.projects.chat(chat_id))

    async def in_project(self, project_id: int) -> SpeakerContext:
        return await self._visit(self.spaces.anywhere_in(await self.projects.get(project_id)))

    async def space_memory(self, space_id: int) -> SpaceMemory:
        return await self.operations.space_memory(space_id, self._owner())

    def render(self, template: str, /, **values: object) -> str:
        return self.site.templates.get_template(template).render(
            bot_name=self.settings.chat.name,
            theme=self.request.cookies.get("wellkept_theme", ""),
            csrf_token=self.site.sessions.csrf_token(self.request),
            path=self.request.url.path,
            now=self.operations.clock(),
            **values,
        )

    def part(self, template: str, /, *, changed: str = "", **values: object) -> HTMLResponse:
        """Render a page fragment. Elements that show what `changed` reload."""
        return HTMLResponse(self.render(template, **values), headers=_events(changed))

    def saved(self, sentence: str, template: str, /, **values: object) -> HTMLResponse:
        """Confirm a change, and render the fragment that shows its result."""
        return HTMLResponse(self.render(template, **values), headers=_events(done=sentence))

    async def page(self, template: str, space: Space | None, /, **values: object) -> HTMLResponse:
        """Render a full page, with the sidebar open at a space."""
        is_project = space and space.platform is Platform.LOCAL
        html = self.render(
            template,
            space=space,
            projects=await self.projects.all(),
            chats=await self.projects.chats(space) if space and is_project else [],
            communities=await self.spaces.communities(),
            **values,
        )
        return HTMLResponse(html)

    def refusal(self, sentence: str, status: int) -> Response:
        """Show an error, on its own page or beside the control that was used."""
        if "hx-request" not in self.request.headers:
            return HTMLResponse(self.render("fault.html", sentence=sentence), status)
        # Invalid input is routine, and a browser would log a 4xx status as an error.
        headers = {"HX-Reswap": "none", **_events(refused=sentence)}
        return Response(status_code=200 if status < 500 else status, headers=headers)

    async def _visit(self, scene: ChannelContext) -> SpeakerContext:
        return (await self.operations.people.identify(scene, self._owner())).visit

    def _owner(self) -> Speaker:
        reported = self.request.cookies.get("wellkept_zone", "")[:64]
        zone = reported if first_zone(reported).key == reported else ""
        return replace(local_speaker(), zone=zone)


def done(sentence: str, changed: str = "") -> Response:
    """Confirm a change, and reload the elements that show what `changed`."""
    return Response(status_code=204, headers=_events(changed, done=sentence))


def go_to(path: str) -> Response:
    return Response(status_code=204, headers={"HX-Redirect": path})


def _events(changed: str = "", **sentences: str) -> dict[str, str]:
    events = {event: shortened(sentence, SENTENCE_LIMIT) for event, sentence in sentences.items()}
    if changed:
        events[f"{changed}-changed"] = ""
    return {"HX-Trigger": json.dumps(events)} if events else {}


async def _view(request: Request) -> View:
    return View(request)


Viewing = Annotated[View, Depends(_view)]
Id = Annotated[int, Path(ge=0, le=END)]
Ids = Annotated[
    list[Annotated[int, Field(ge=0, le=END)]], Form(default_factory=list, max_length=200)
]
Count = Annotated[int, Query(ge=0, le=2000)]
"""How many entries of a list the page was showing, so that a reload keeps the place."""
Offset = Annotated[int, Query(ge=0, le=END)]
FormId = Annotated[int, Form(ge=0, le=END)]
Text = Annotated[str, Form()]
Switch = Annotated[bool, Form()]
Words = Annotated[str, Query(max_length=1000)]
