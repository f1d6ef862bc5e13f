import io
from dataclasses import replace

import discord
import pytest
from PIL import Image
from simcord.builders import ChannelHandle

from bot.llm.model import ModelUnavailableError
from tests.discord.server import said


async def test_a_mention_is_answered_as_a_reply_after_typing(server):
    server.model.script("Hello, Ana.")
    question = await server.ask(server.ana, "hi there")
    [reply] = server.replies()
    assert (reply.content, reply.reference.message_id) == ("Hello, Ana.", question.id)
    paths = [request.path.rpartition("/")[2] for request in server.env.http_requests]
    assert paths.index("typing") < paths.index("messages")
    assert server.mention not in server.request


async def test_dms_replies_and_bare_mentions_address_it_but_chatter_does_not(server):
    await server.ben.send(server.general, "nice weather")
    await server.ana.send(server.general, "@everyone the doors open at six")
    assert not server.model.prompts
    await server.ben.send(server.general, server.mention)
    await server.ben.send(server.general, "go on", reply_to=server.replies()[0])
    await server.ben.send_dm("hello")
    assert len(server.model.prompts) == 3
    assert "nice weather" not in await server.world.stored_text()


async def test_an_announcement_gets_no_reply_even_where_everything_is_answered(server):
    await server.ana.slash(server.general, "wellkept channel", mode="everything")
    assert "From now on" in server.general.history(viewer=server.ben)[-1].content
    await server.permit(server.general, server.admins, mention_everyone=True)
    await server.ana.send(server.general, "@everyone the doors open at six")
    await server.ben.send(server.general, f"{server.cleo.mention} are you coming?")
    assert not server.model.prompts
    await server.ben.send(server.general, "anyone here?")
    assert len(server.model.prompts) == 1


async def test_the_model_reads_names_rather_than_ids(server):
    tags = f"{server.ben.mention} {server.admins.mention} {server.random.mention}"
    request = await server.seen_by_model(server.ana, f"ask {tags} <:tea:12345> <t:1800000000:R>")
    assert "ask @Ben @Admins #random :tea: 2027-01-15 08:00 UTC" in request


async def test_a_forward_is_answered_and_is_marked_as_a_quotation(server):
    original = await server.ana.send(server.general, "the ferry leaves at nine")
    await server.ben.forward(original, server.ben.user.dm_channel)
    assert "[forwarded message]\n> the ferry leaves at nine" in server.request
    assert server.replies(server.ben.user.dm_channel)[0].content == "Noted."


async def test_a_reply_chain_is_read_even_after_a_restart(server):
    first = await server.ben.send(server.general, "the ferry leaves at nine")
    second = await server.cleo.send(server.general, "from the north pier", reply_to=first)
    await server.restart()
    await server.ask(server.ana, "is that right?", reply_to=second)
    assert server.request.index("leaves at nine") < server.request.index("north pier")


async def test_mentioned_late_in_a_thread_it_reads_what_came_before(server):
    starter = await server.ben.send(server.general, "who has the spare key?")
    thread = server.thread(server.ben, under=starter)
    await server.cleo.send(thread, "it is under the anchor")
    await server.restart()
    request = await server.seen_by_model(server.ana, "sum this up", thread)
    assert request.index("spare key") < request.index("under the anchor")
    assert len(server.replies(thread)) == 1


async def test_a_thread_is_followed_until_somebody_else_joins(server):
    thread = server.thread(server.ana)
    await server.ask(server.ana, "one", thread)
    await server.ana.send(thread, "two")
    await server.ben.send(thread, "three")
    await server.ana.send(thread, "four")
    assert len(server.replies(thread)) == 2


async def test_a_forum_post_is_a_thread_with_the_audience_of_its_forum(server):
    forum = server.guild.create_forum_channel("help")
    post = server.backend.create_thread(forum.id, "Hives", server.ana.id)
    await server.learn(server.ana, "bees", ChannelHandle(server.env, server.guild, post))
    assert "bees" in await server.seen_by_model(server.ana, "hello")


@pytest.mark.parametrize("opening", ["```python", "```" + "z" * 1987])
async def test_a_long_code_block_is_split_with_nothing_lost(server, opening):
    lines = [f"total += {number:07}" for number in range(300)]
    server.model.script("\n".join([opening, *lines, "```"]))
    await server.ask(server.ana, "write it out")
    contents = [reply.content for reply in server.replies()]
    assert all(content.count("```") == 2 for content in contents)
    assert [line for text in contents for line in text.split("\n") if "total" in line] == lines
    assert "".join(contents).count("z") == opening.count("z")


async def test_files_go_to_the_model_by_their_bytes(server):
    server.model.traits = replace(server.model.traits, images=True)
    picture = io.BytesIO()
    Image.new("RGB", (8, 8)).save(picture, "PNG")
    files = [("a.webp", picture.getvalue()), ("b.md", b"# Tide tables"), ("c.bin", b"\0\1\xff" * 9)]
    await server.ask(server.ana, "what are these?", attachments=files)
    assert "Tide tables" in server.request
    assert "image/png" in repr(server.model.prompts[-1])
    assert "c.bin" in server.replies()[0].content
    await server.ask(server.ana, "thanks")
    assert server.replies()[-1].content == "Noted."


async def test_a_reply_to_a_file_is_about_that_file(server):
    upload = await server.ben.send(server.general, attachments=[("b.md", b"# Tide tables")])
    await server.ask(server.ana, "what is this?", reply_to=upload)
    assert "Tide tables" in server.request


async def test_a_model_that_fails_midway_leaves_its_words_and_a_notice(server):
    server.model.script(["Half a", ModelUnavailableError("Down.")])
    await server.ask(server.ana, "tell me about quillfish")
    half, notice = server.replies()
    assert half.content == "Half a"
    assert "message is kept" in notice.content


async def test_where_it_may_not_write_it_tries_nothing_and_says_why_by_dm(server):
    await server.permit(server.general, server.guild.default_role, send_messages=False)
    await server.permit(server.general, server.admins, send_messages=True)
    await server.ask(server.ana, "hello quillfish")
    assert not [r for r in server.env.http_requests if str(server.general.id) in r.path]
    assert "Send Messages" in server.replies(server.ana.user.dm_channel)[0].content
    assert "quillfish" in await server.world.stored_text()
    assert not server.model.prompts


async def test_a_locked_thread_costs_no_request(server):
    await server.permit(server.general, server.guild.default_role, manage_threads=False)
    await server.permit(server.general, server.admins, manage_threads=True)
    thread = server.thread(server.ana)
    server.backend.get_channel(thread.id).thread_metadata.locked = True
    server.backend.edit_channel(thread.id, {})
    await server.env.settle()
    await server.ask(server.ana, "hello", thread)
    assert "Manage Threads" in server.replies(server.ana.user.dm_channel)[0].content
    assert not server.model.prompts


async def test_it_answers_without_a_typing_sign_or_the_right_to_read_history(server):
    server.env.inject_error("POST", "/channels/*/typing")
    await server.permit(server.general, server.guild.default_role, read_message_history=False)
    await server.ask(server.ana, "hello")
    assert [(m.content, m.reference) for m in server.replies()] == [("Noted.", None)]


async def test_other_bots_and_webhooks_are_ignored(server):
    other = server.guild.add_member(server.env.create_user("Echo", bot=True))
    await server.ask(other, "hello")
    await server.guild.create_webhook(server.general).send(f"{server.mention} hello")
    assert not server.model.prompts


async def test_a_chip_from_its_adding_to_its_leaving(server):
    chip = {"name": "John", "keywords": "John", "content": "John keeps the lighthouse."}
    assert "Only admins" in said(await server.ben.slash(server.general, "chips add", **chip))
    assert "Added" in said(await server.ana.slash(server.general, "chips add", **chip))
    await server.ben.send(server.general, "john and Johnny are here")
    assert "lighthouse" not in await server.seen_by_model(server.cleo, "hello")
    await server.ben.send(server.general, "so is John")
    await server.ask(server.cleo, "who is that?")
    assert "lighthouse" in "".join(server.model.prompts[-1].system)
    await server.world.idle()
    assert "lighthouse" not in await server.seen_by_model(server.cleo, "hello again")


async def test_without_message_content_mentions_and_remember_that_still_work(server):
    server.env.approved_intents = discord.Intents.default()
    await server.restart(message_content=False)
    remark = await server.ben.send(server.general, "the ferry leaves at nine")
    assert "ferry" not in await server.seen_by_model(server.ana, "hello")
    form = await server.ana.context_menu(server.general, "Remember that", remark)
    kept = await server.ana.submit_modal(form, {"text": "ferry leaves at nine", "for": ["me"]})
    assert "Kept as" in said(kept)
