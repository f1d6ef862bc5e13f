from tests.chips.books import as_file, entry, world_info
from tests.fakes.slack import ANA, GENERAL


async def test_a_lorebook_comes_in_through_a_form(bot, slack):
    book = as_file(
        world_info(entry("Smith <!channel>", ["John"], "He shoes horses"), entry("", []))
    )
    form = await slack.command(ANA, GENERAL, "/chips import")
    assert "2 chips added" in (await slack.submit(form, file=slack.add_file("a.json", book))).words
    assert "Smith" in (await slack.command(ANA, GENERAL, "/chips test john")).words


async def test_a_dry_run_typed_with_the_command_stays_one(bot, slack):
    book = slack.add_file("terms.csv", b"name,content\nSLA,A promise")
    form = await slack.command(ANA, GENERAL, "/chips import dry_run=on")
    assert "Dry run" in (await slack.submit(form, file=book)).words
    assert "no chips" in (await slack.command(ANA, GENERAL, "/chips list")).words
