"""Shows replies and answers: styled in a terminal, and as plain text in a pipe."""

from collections.abc import AsyncIterator, Sequence

from rich.columns import Columns
from rich.console import Console, RenderableType
from rich.live import Live
from rich.padding import Padding
from rich.segment import Segment, SegmentLines
from rich.spinner import Spinner
from rich.text import Text
from rich.theme import Theme

from adapters.terminal.markdown import ChatMarkdown, finished_blocks, printable
from bot.answers import Action, Answer

WIDEST = 110  # Longer lines are hard to read.
UNWRAPPED = 4000


class Screen:
    """Writes to a console, with control characters removed."""

    def __init__(self, console: Console) -> None:
        self._console = console
        console.push_theme(Theme({"markdown.code": "cyan"}))  # Rich's own is on black.
        self._styled = console.is_terminal and not console.is_dumb_terminal

    async def stream(self, pieces: AsyncIterator[str]) -> None:
        """Show a reply as it arrives. If cancelled, the partial reply stays."""
        await (self._stream_styled if self._styled else self._stream_plain)(pieces)

    def show(self, answer: Answer, style: str = "") -> None:
        """Show an answer, with the command to type in place of each button."""
        self._print(ChatMarkdown(answer.text), style="yellow" if answer.failed else style)
        for item in answer.items:
            self._space()
            self._print(ChatMarkdown(item.text))
            self._print_actions(item.actions)
        if answer.items and answer.actions:
            self._space()
        self._print_actions(answer.actions)
        self._space()

    def note(self, sentence: str) -> None:
        """Show a dimmed note from the terminal adapter."""
        self._print(Text(printable(sentence), "dim"))
        self._space()

    def heading(self, title: str, hint: str) -> None:
        self._print(Text.assemble((printable(title), "bold"), (f"  {hint}", "dim")))

    async def _stream_plain(self, pieces: AsyncIterator[str]) -> None:
        last = "\n"
        try:
            async for piece in pieces:
                last = (text := printable(piece))[-1:] or last
                print(text, end="", file=self._console.file, flush=True)
        finally:
            print(end="" if last == "\n" else "\n", file=self._console.file, flush=True)

    async def _stream_styled(self, pieces: AsyncIterator[str]) -> None:
        """Print each block once it is finished, and redraw only the one that is not."""
        rest, waiting = "", Spinner("dots", style="dim")

        def unfinished() -> RenderableType:
            # Lines that have scrolled off screen cannot be redrawn.
            lines = self._lines(ChatMarkdown(rest))[-max(1, self._console.height - 2) :]
            return SegmentLines(lines, new_lines=True) if lines else waiting

        live = Live(
            console=self._console, get_renderable=unfinished, transient=True, refresh_per_second=12
        )
        try:
            with live:
                async for piece in pieces:
                    rest += printable(piece)
                    if "\n" in piece:
                        finished, rest = finished_blocks(rest)
                        live.refresh()
                        self._print_block(finished)
        finally:
            self._print_block(rest)

    def _print_block(self, markdown: str) -> None:
        if markdown.strip():
            self._print(ChatMarkdown(markdown))
            self._space()

    def _print_actions(self, actions: Sequence[Action]) -> None:
        texts = [
            Text.assemble(
                (printable(f"{action.label}: "), "dim"), (printable(action.command), "cyan")
            )
            for action in actions
        ]
        self._print(Padding(Columns(texts, padding=(0, 3)), (0, 0, 0, 2), expand=False))

    def _print(self, renderable: RenderableType, style: str = "") -> None:
        lines = self._lines(renderable, style)
        self._console.print(SegmentLines(lines, new_lines=True), crop=False)

    def _space(self) -> None:
        if self._styled:
            self._console.line()

    def _lines(self, renderable: RenderableType, style: str = "") -> list[list[Segment]]:
        width = min(self._console.width, WIDEST) if self._console.is_terminal else UNWRAPPED
        options = self._console.options.update(width=width)
        base_style = self._console.get_style(style or "none")
        rendered = self._console.render_lines(renderable, options, pad=False)
        lines = [_trimmed(list(Segment.apply_style(line, base_style))) for line in rendered]
        while lines and not lines[0]:
            del lines[0]
        while lines and not lines[-1]:
            del lines[-1]
        return lines


def _trimmed(line: list[Segment]) -> list[Segment]:
    """Drop Rich's padding, which would be copied with the text, and wrap in a narrowed window."""
    while line and not line[-1].text.strip():
        line.pop()
    return [*line[:-1], Segment(line[-1].text.rstrip(), line[-1].style)] if line else []
