from tests.chips.books import card, png, text_chunk
from tests.discord.server import said

CARD = png(text_chunk(b"chara", card({"keys": ["pier"], "content": "{{char}} moors here."})))


async def test_a_card_comes_in_through_a_form(server):
    form = await server.ana.slash(server.general, "chips import")
    assert "1 chip added" in said(await server.ana.submit_modal(form, {"file": ("m.png", CARD)}))
    assert "Mira moors here." in await server.seen_by_model(server.ben, "Meet at the Pier?")


async def test_a_card_comes_in_attached_to_a_typed_command(server):
    await server.ask(server.ana, "/chips import", attachments=[("m.png", CARD)])
    exported = await server.ana.slash(server.general, "chips export")
    assert "Exported 1 chip" in said(exported)
    assert len(exported.response.attachments) == 1
