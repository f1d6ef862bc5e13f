"""A server's or a workspace's opening page: what the bot knows, learning more, and asking."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from adapters.web.routes import spaces
from adapters.web.view import Id, Switch, Text, View, Viewing, Words, done
from bot.chat.public_question import QUESTION_LIMIT
from bot.errors import InputError, NotFoundError
from bot.operations.learning import DEFAULT_DAYS, MOST_DAYS, Plan
from bot.operations.space_memory import SpaceMemory
from bot.text.cleaning import counted

router = APIRouter(prefix="/spaces/{space_id}")

Days = Annotated[int, Form(ge=0, le=MOST_DAYS)]
"""0 means all."""


@router.get("")
async def show(view: Viewing, space_id: Id, words: Words = "") -> Response:
    if not (await view.spaces.get(space_id)).platform.has_dms:
        return await spaces.chips(view, space_id, words)
    memory = await view.space_memory(space_id)
    return await view.page(
        "overview.html",
        memory.space,
        overview=await memory.overview(),
        progress=await view.operations.learning.progress(memory.actor),
        question_limit=QUESTION_LIMIT,
    )


@router.post("/question")
async def ask(view: Viewing, space_id: Id, question: Text = "") -> Response:
    memory = await _community(view, space_id)
    answer = await view.site.wellkept.ask_in_public(memory, question)
    return view.part("overview/answer.html", answer=answer, space=memory.space)


@router.get("/learning")
async def progress(view: Viewing, space_id: Id) -> Response:
    """Only a page that shows learning under way asks, so its end is announced."""
    memory = await _community(view, space_id)
    found = await view.operations.learning.progress(memory.actor)
    if any(entry.is_running for entry in found):
        return view.part("overview/learning.html", space=memory.space, progress=found)
    return done("Learning has ended.", "overview")


@router.get("/learning/plan")
async def offer(view: Viewing, space_id: Id) -> Response:
    memory, learning = await _community(view, space_id), view.operations.learning
    plan = None
    if learning.is_connected(memory.actor):
        plan = await learning.plan(memory.actor, DEFAULT_DAYS, here=False, summarise=False)
    return view.part("overview/learn_dialog.html", space=memory.space, plan=plan)


@router.post("/learning/cost")
async def cost(
    view: Viewing,
    space_id: Id,
    days: Days = DEFAULT_DAYS,
    summarise: Switch = False,
    keys: Text = "",
) -> Response:
    memory = await _community(view, space_id)
    plan = await _plan(view, memory, days, summarise, keys)
    sentence = await view.operations.learning.cost(memory.actor, plan)
    return view.part("overview/cost.html", sentence=sentence)


@router.post("/learning")
async def start(
    view: Viewing,
    space_id: Id,
    days: Days = DEFAULT_DAYS,
    summarise: Switch = False,
    keys: Text = "",
) -> Response:
    memory = await _community(view, space_id)
    plan = await _plan(view, memory, days, summarise, keys)
    if not plan.places:
        raise InputError("Choose at least one channel.")
    await view.operations.learning.start(memory.actor, plan)
    return done(f"Learning {counted(len(plan.places), 'channel')}.", "overview")


@router.delete("/learning")
async def stop(view: Viewing, space_id: Id) -> Response:
    await view.operations.learning.stop((await _community(view, space_id)).actor, here=False)
    return done("Stopped. What was read is kept, and new messages too.", "overview")


async def _community(view: View, space_id: int) -> SpaceMemory:
    memory = await view.space_memory(space_id)
    if not memory.space.platform.has_dms:
        raise NotFoundError("This is for servers and workspaces. In a project, use a chat.")
    return memory


async def _plan(view: View, memory: SpaceMemory, days: int, summarise: bool, keys: str) -> Plan:
    learning = view.operations.learning
    plan = await learning.plan(memory.actor, days or None, here=False, summarise=summarise)
    return plan.only(set(keys.split()))
