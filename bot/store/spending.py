"""Tokens and dollars, by payer, UTC day and model."""

from collections.abc import Iterable
from typing import NamedTuple

from bot.store.database import Session


class Spent(NamedTuple):
    """One payer's use of one model on one day."""

    payer: str
    day: str
    model: str
    requests: int
    input_tokens: int
    output_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    cost: float


async def add(session: Session, entries: Iterable[Spent]) -> None:
    sql = """
        INSERT INTO spending VALUES (:payer, :day, :model, :requests, :input_tokens,
            :output_tokens, :cache_read_tokens, :cache_write_tokens, :cost)
        ON CONFLICT (payer, day, model) DO UPDATE SET
            requests = spending.requests + excluded.requests,
            input_tokens = spending.input_tokens + excluded.input_tokens,
            output_tokens = spending.output_tokens + excluded.output_tokens,
            cache_read_tokens = spending.cache_read_tokens + excluded.cache_read_tokens,
            cache_write_tokens = spending.cache_write_tokens + excluded.cache_write_tokens,
            cost = spending.cost + excluded.cost
    """
    await session.each(sql, map(Spent._asdict, entries))


async def since(session: Session, payers: list[str], day: str) -> list[Spent]:
    sql = "SELECT * FROM spending WHERE payer IN :payers AND day >= :day ORDER BY day, model"
    rows = await session.rows(sql, payers=payers, day=day)
    return [Spent(*(row[name] for name in Spent._fields)) for row in rows]
