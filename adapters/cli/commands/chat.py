from typing import Annotated

import typer

from adapters.cli.invocation import Project, with_wellkept


def chat(
    context: typer.Context,
    user: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who is speaking. By default, the owner.")
    ] = None,
    project: Project = None,
    chat: Annotated[
        str | None, typer.Option(metavar="NAME", help='A chat of the project. By default, "main".')
    ] = None,
) -> None:
    """Chat in the terminal, or through a pipe.

    One message or /command per line. End of input or Ctrl+C archives the conversation.
    """
    from adapters.cli.chatting import hold_chat
    from bot.projects import DEFAULT_CHAT, DEFAULT_PROJECT, local_speaker, project_place

    place = project_place(project or DEFAULT_PROJECT, chat or DEFAULT_CHAT)
    speaker = local_speaker(user)
    with_wellkept(context, lambda wellkept: hold_chat(wellkept, place, speaker))
