"""Programs written against the first release still run, and the project uses no old name."""

from dataclasses import replace

import pytest

from scripts.old_names import old_names_in
from tests.fakes.world import ANA, GENERAL


async def test_old_paths_classes_methods_and_keywords(world):
    from bot.context import ChannelContext
    from bot.memory.forgetting import Sweep
    from bot.memory.passing import Passing
    from bot.scene import Scene
    from bot.store import unkept

    assert Scene is ChannelContext
    assert isinstance(world.core.passing, Passing)
    async with world.core.forgetting.sweep() as sweep:
        assert Sweep(session=sweep.session, trail=sweep.trail, forgotten=sweep.forgotten) == sweep
        assert replace(sweep, trail=None).cascade is None
        assert not await unkept.was_seen(sweep.session, 1, "1")


async def test_the_api_chat_and_the_toolbox_take_their_released_arguments(world):
    from bot.chat.tools import Faculties, Toolbox
    from bot.tenants.chatting import Question, chat
    from bot.tenants.tenant import open_tenant

    core = world.core
    question = Question("1", "ana", "Ana", "hi", None)
    assert (await chat(await open_tenant(core, "shop"), "desk", question, print)).reply == "Noted."

    await world.run(ANA, "/memory set tea sencha")
    visit = await core.directory.visit(await core.directory.scene(GENERAL), ANA)
    parts = core.facts, core.notes, core.belongings, core.forgetting, core.undoing, core.recall
    toolbox = Toolbox(
        memory=Faculties(*parts, core.clock), visit=visit, asked=[], wants_forgetting=True
    )
    toolbox.going_ahead.set()
    tools = {tool.name: tool for tool in toolbox.tools()}
    assert "sencha" in await tools["list_memory"].run(None)
    await tools["forget"].run(tools["forget"].arguments(what="tea"))
    assert "sencha" not in await world.stored_text()


def test_a_name_that_never_existed_is_still_an_error():
    with pytest.raises(ImportError):
        from bot.scene import Stage  # noqa: F401
    with pytest.raises(ImportError):
        from bot.memory.facts import tallies  # noqa: F401


@pytest.mark.parametrize(
    "line",
    [
        "import bot.scene",
        "from bot.scene import identity_of",
        "from bot.store import unkept",
        "from bot.memory.facts import tally",
    ],
)
def test_the_import_contract_finds_old_names(line):
    assert list(old_names_in(line))


def test_the_import_contract_passes_new_names():
    assert not list(old_names_in("import bot.context\nfrom bot.memory.facts import current_facts"))
