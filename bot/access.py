"""Decides who may use the bot, and who is an admin."""

from dataclasses import replace

from bot.config.control import AccessSettings
from bot.events import Place, Platform, Post, Speaker, SpeakerKind, Visibility
from bot.text.quoting import block_quote


def admits(access: AccessSettings, place: Place, speaker: Speaker) -> bool:
    """Return whether the speaker is allowed here. Projects and the API use logins instead."""
    if not place.space.platform.has_dms:
        return True
    return admits_place(access, place) and _admits_speaker(access, speaker)


def is_app(access: AccessSettings, speaker: Speaker) -> bool:
    """Return whether this is another bot or a webhook that may not talk to the bot."""
    is_other = speaker.kind in (SpeakerKind.BOT, SpeakerKind.WEBHOOK)
    return is_other and not _admits_speaker(access, speaker)


def listens_to_app(access: AccessSettings, place: Place, speaker: Speaker) -> bool:
    """Return whether this is an app whose posts count as part of a `listen` channel's talk."""
    # A Discord webhook's key is its id, then the name that it posted under.
    app = replace(speaker, key=speaker.key.partition(":")[0])
    return is_app(access, speaker) and admits_place(access, place) and _passes_lists(access, app)


def quoted_if_app(access: AccessSettings, post: Post) -> Post:
    """Quote an app's post, so that no fact is drawn from it. It can take anybody's name."""
    return replace(post, text=block_quote(post.text)) if is_app(access, post.author) else post


def is_admin(access: AccessSettings, speaker: Speaker) -> bool:
    return speaker.admin or _is_listed(access.admins, speaker)


def may_share(access: AccessSettings, speaker: Speaker, sharing: str) -> bool:
    """Tell whether a speaker may share with everyone, under a space's `sharing` setting."""
    return not sharing or is_admin(access, speaker) or sharing in speaker.roles


def denied_role(access: AccessSettings, speaker: Speaker) -> str:
    return min(speaker.roles.intersection(access.roles.deny), default="")


def denied_members(access: AccessSettings) -> frozenset[str]:
    """Return the identities and roles that the host denies."""
    users = (
        f"{platform}:{key}"
        for key in access.users.deny
        for platform in Platform
        if platform.has_dms
    )
    return frozenset([*users, *access.roles.deny])


def edits_chips(access: AccessSettings, speaker: Speaker) -> bool:
    return is_admin(access, speaker) or _is_listed(access.chip_editors, speaker)


def admits_place(access: AccessSettings, place: Place) -> bool:
    in_space = place.is_spaceless or access.spaces.admits([place.space.key])
    if place.visibility is Visibility.DM:
        return access.dms and in_space
    return in_space and access.channels.admits([place.channel, place.thread, place.parent])


def _admits_speaker(access: AccessSettings, speaker: Speaker) -> bool:
    if speaker.kind is SpeakerKind.WEBHOOK:
        return access.webhooks
    if speaker.kind is not SpeakerKind.HUMAN:
        return speaker.kind is SpeakerKind.BOT and speaker.key in access.bots
    return _passes_lists(access, speaker)


def _passes_lists(access: AccessSettings, speaker: Speaker) -> bool:
    if speaker.key in access.users.deny or _is_listed(access.roles.deny, speaker):
        return False
    allowed = access.users.allow + access.roles.allow
    return not allowed or _is_listed(allowed, speaker)


def _is_listed(ids: tuple[str, ...], speaker: Speaker) -> bool:
    return speaker.key in ids or not speaker.roles.isdisjoint(ids)
