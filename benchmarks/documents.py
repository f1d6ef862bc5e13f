"""Measures keeping a long PDF, and what many documents do to the search of messages.

python -m benchmarks.documents DATA [--pages 500] [--pdf FILE] [--documents 1000] [--messages 5000]

The files are made of LoCoMo's own sentences, so that they compete with the messages for every word.
Such a PDF has one font and no kerning, so pypdf reads it very fast. `--pdf` repeats a real one.
"""

import asyncio
import io
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AsyncExitStack
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from random import Random, random
from statistics import mean, median
from tempfile import TemporaryDirectory
from time import perf_counter

from pypdf import PdfReader, PdfWriter

from benchmarks.recall.arguments import parser_for
from benchmarks.recall.filler import filler
from benchmarks.recall.histories import History
from benchmarks.recall.public_sets import read_locomo_in
from benchmarks.recall.stored import SPACE, store
from bot.events import Place, Visibility
from bot.operations.reading import Where
from bot.operations.uploads import Upload
from tests.fakes.files import attached, pdf
from tests.fakes.parsing import without_child_processes
from tests.fakes.world import ANA, World

PAGE_CHARACTERS = 2500
DOCUMENT_PAGES = 5
RESULTS = 10
ROUNDS = 3
GENERAL = Place(SPACE, "general", Visibility.PUBLIC)


def pages_from(locomo: list[History]) -> Iterator[str]:
    said = [message.text for message in filler(locomo, 100_000)]
    Random(0).shuffle(said)
    page = ""
    for text in cycle(said):
        page += f"{text} "
        if len(page) > PAGE_CHARACTERS:
            yield page
            page = ""


async def open_world(stack: AsyncExitStack) -> World:
    return await stack.enter_async_context(World(stack.enter_context(TemporaryDirectory())))


def long_pdf(source: bytes, count: int) -> bytes:
    """Repeat a PDF's pages, and end with one that a search can tell from the rest."""
    writer = PdfWriter()
    while (room := count - 1 - len(writer.pages)) > 0:
        for page in list(PdfReader(io.BytesIO(source)).pages)[:room]:
            writer.add_page(page)
    writer.append(io.BytesIO(pdf("The quillfish is fed at noon.")))
    writer.write(file := io.BytesIO())
    return file.getvalue()


async def time_a_long_pdf(data: bytes, count: int) -> None:
    alone, kept = [], []
    for _ in range(ROUNDS):
        start = perf_counter()
        for page in PdfReader(io.BytesIO(data)).pages:
            page.extract_text()
        alone.append(perf_counter() - start)
        async with AsyncExitStack() as stack:
            world = await open_world(stack)
            await world.say(ANA, "hello", replace(GENERAL, channel="random"))
            await world.command(ANA, "/memory search hello", GENERAL)  # Loads the word vectors.
            start = perf_counter()
            await world.run(ANA, "/remember", GENERAL, attached("long.pdf", data))
            found = await world.command(ANA, "/memory search quillfish", GENERAL)
            kept.append(perf_counter() - start)
            assert f"page {count}" in found, found
    print(f"pypdf alone reads {count} pages in {median(alone):.2f} s")
    print(f"They are found after {median(kept):.2f} s: {median(kept) / median(alone):.2f} times")


async def add_documents(world: World, pages: Iterator[str], count: int) -> None:
    operations = world.core.operations
    scene = await world.core.directory.scene(GENERAL)
    with without_child_processes():
        for number in range(count):
            text = "\n\n".join(next(pages) for _ in range(DOCUMENT_PAGES))
            await operations.documents.keep_for_space(
                Upload(scene, attached(f"{number}.txt", text))
            )
    await world.core.recall.index_pending()


async def compare_searches(locomo: list[History], pages: Iterator[str], sizes: Namespace) -> None:
    """Ask the first history's questions with `search_memory`, which also searches documents."""
    history = locomo[0]
    others = filler(locomo[1:], max(sizes.messages - len(history.messages), 0))
    said = [*(m._replace(post_id=f"other {m.post_id}") for m in others), *history.messages]
    numbers = {message.post_id: message.id for message in history.messages}
    seconds, shares = defaultdict(list), defaultdict(list)
    async with AsyncExitStack() as stack:
        worlds = {count: await open_world(stack) for count in (0, sizes.documents)}
        actors = {}
        for count, world in worlds.items():
            await store(world.database, GENERAL, said)
            await add_documents(world, pages, count)
            await world.restart()
            actors[count] = await world.core.operations.people.identify(GENERAL, ANA)
        for question in [question for question in history.questions if question.evidence] * ROUNDS:
            for count, world in sorted(worlds.items(), key=lambda _: random()):
                reading, start = world.core.operations.reading, perf_counter()
                found = await reading.search(actors[count], question.query.text, Where())
                seconds[count].append(perf_counter() - start)
                posts = [getattr(item, "post_id", "") for item in found[:RESULTS]]
                shares[count].append(100 * question.share_in(numbers.get(post) for post in posts))
        (passages,) = (await worlds[sizes.documents].rows("SELECT COUNT(*) FROM passages"))[0]
    for count in worlds:
        print(
            f"{len(said):,} messages and {count:,} documents: evidence in {RESULTS} "
            f"{mean(shares[count]):.1f}%, median {median(seconds[count]) * 1000:.2f} ms"
        )
    ratio = median(seconds[sizes.documents]) / median(seconds[0])
    print(f"Beside {passages:,} passages, a search takes {ratio:.2f} times as long")


async def run(arguments: Namespace) -> None:
    locomo = read_locomo_in(arguments.data)
    pages = pages_from(locomo)
    if arguments.pages:
        count, real = arguments.pages, arguments.pdf
        source = real.read_bytes() if real else pdf(*islice(pages, count))
        await time_a_long_pdf(long_pdf(source, count), count)
    if arguments.documents:
        await compare_searches(locomo, pages, arguments)


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--pages", type=int, default=500, help="of the PDF; 0 skips it")
    parser.add_argument("--pdf", type=Path, help="a real PDF, whose pages are repeated")
    parser.add_argument("--documents", type=int, default=1000, help="of five pages; 0 skips them")
    parser.add_argument("--messages", type=int, default=5000)
    asyncio.run(run(parser.parse_args()))
