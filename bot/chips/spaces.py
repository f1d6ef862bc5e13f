"""Finds a space for the host's chip commands, by project name or platform id."""

import re

from bot.errors import InputError, NotFoundError
from bot.events import Platform, SpaceKey
from bot.projects import DEFAULT_PROJECT, project_place
from bot.records import Space
from bot.store import places
from bot.store.database import Database, Session

_ID_SHAPES = {Platform.DISCORD: r"[0-9]{17,20}", Platform.SLACK: r"[TE][A-Z0-9]{8,}"}


async def chosen_space(
    database: Database, project: str | None, given_id: str | None, *, create: bool
) -> Space | None:
    """Return the space. If it is unknown, create it when `create` is set, or return None."""
    if project is not None and given_id is not None:
        raise InputError("Give either --project or --space, not both.")
    async with database.read() as session:
        if given_id is None:
            place = project_place(project or DEFAULT_PROJECT)
            key, name = place.space, place.space_name
        else:
            key, name = await space_key_of(session, given_id.strip()), ""
        space = await places.space_named(session, key)
    if space or not create:
        return space
    async with database.write() as session:
        return await places.record_space(session, key, name)


async def space_key_of(session: Session, given: str) -> SpaceKey:
    """Return the key of the server, workspace or API space that the host named."""
    known = {
        f"{platform}:{space.key}": SpaceKey(platform, space.key)
        for platform in (Platform.DISCORD, Platform.SLACK, Platform.API)
        for space in await places.spaces_on(session, platform)
    }
    matches = [full for full, key in known.items() if given in (full, key.key)]
    if len(matches) > 1:
        raise InputError(f"That could be {' or '.join(matches)}. Give one of those.")
    if matches:
        return known[matches[0]]
    for platform, shape in _ID_SHAPES.items():
        if found := re.fullmatch(rf"(?:{platform}:)?({shape})", given):
            return SpaceKey(platform, found[1])
    others = f" I know: {', '.join([*known][:20])}." if known else ""
    raise NotFoundError(
        f'There is no space "{given}". Give the id of a Discord server or of a Slack workspace, '
        f"or the name of an API space.{others}"
    )
