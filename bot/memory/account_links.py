"""Links a person's accounts on two platforms by a one-time code, never by name."""

import hashlib
import re
import secrets
from datetime import timedelta

from bot.clock import Clock
from bot.errors import InputError
from bot.recall.search import Recall
from bot.store import people
from bot.store.database import Database, Session

CODE_MINUTES = 10
TRIES_AN_HOUR = 5
_ALPHABET = "23456789ABCDEFGHJKMNPQRSTVWXYZ"


class AccountLinks:
    """Issues and redeems link codes."""

    def __init__(self, database: Database, recall: Recall, clock: Clock) -> None:
        self._database = database
        self._recall = recall
        self._clock = clock

    async def offer(self, person_id: int) -> str:
        """Return a new code, replacing the person's previous one."""
        code = "-".join("".join(secrets.choice(_ALPHABET) for _ in range(5)) for _ in range(2))
        expires_at = self._clock() + timedelta(minutes=CODE_MINUTES)
        async with self._database.write() as session:
            await people.offer_link(session, person_id, _digest(code), expires_at)
        return code

    async def redeem(self, person_id: int, code: str) -> None:
        now = self._clock()
        async with self._database.write() as session:
            tries = await people.count_link_try(session, person_id, now, now - timedelta(hours=1))
        if tries > TRIES_AN_HOUR:
            raise InputError("You have made too many tries. Wait an hour, then ask for a new code.")
        async with self._database.write() as session:
            other = await people.redeem_link(session, _digest(code), now)
            if other is None:
                raise InputError(
                    "That code is wrong, used or expired. Get a new one with `/memory link`."
                )
            if await _platforms(session, other) & await _platforms(session, person_id):
                raise InputError(
                    "Enter the code on the other platform, from an account that is not linked yet."
                )
            await people.merge(session, other, person_id)
        self._recall.reindex(person_id)


async def _platforms(session: Session, person_id: int) -> set[str]:
    return {identity.partition(":")[0] for identity in await people.identities(session, person_id)}


def _digest(code: str) -> str:
    return hashlib.sha256(re.sub(r"[\W_]", "", code).upper().encode()).hexdigest()
