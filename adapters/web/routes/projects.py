"""The home page, and managing projects and their chats."""

import asyncio

from fastapi import APIRouter, Response

from adapters.web.files import download
from adapters.web.view import Id, Ids, Text, Viewing, go_to
from bot.notebook.exporting import folder_name, zipped

router = APIRouter()


@router.get("/")
async def home(view: Viewing) -> Response:
    spaces = [*await view.projects.all(), *await view.spaces.communities()]
    counts = {space.id: await view.spaces.counts(space) for space in spaces}
    connections = view.site.wellkept.connections.all()
    return await view.page("home.html", None, counts=counts, connections=connections)


@router.post("/projects")
async def create(view: Viewing, name: Text = "") -> Response:
    return go_to(f"/projects/{(await view.projects.create(name)).id}")


@router.get("/projects/{project_id}")
async def show(view: Viewing, project_id: Id) -> Response:
    visit = await view.in_project(project_id)
    return await view.page(
        "project.html",
        visit.scene.space,
        visit=visit,
        counts=await view.spaces.counts(visit.scene.space),
        last_words=await view.transcripts.last_words(visit),
    )


@router.post("/projects/{project_id}/name")
async def rename(view: Viewing, project_id: Id, name: Text = "") -> Response:
    await view.projects.rename(await view.projects.get(project_id), name)
    return go_to(f"/projects/{project_id}")


@router.delete("/projects/{project_id}")
async def delete(view: Viewing, project_id: Id) -> Response:
    project = await view.projects.get(project_id)
    await view.site.exchanges.stop_in(*(chat.id for chat in await view.projects.chats(project)))
    await view.projects.delete(project)
    return go_to("/")


@router.get("/projects/{project_id}/notes.zip")
async def export(view: Viewing, project_id: Id) -> Response:
    notebook = await view.projects.notebook(await view.projects.get(project_id))
    data = await asyncio.to_thread(zipped, notebook)
    return download(f"{folder_name(notebook)}.zip", data, "application/zip")


@router.post("/projects/{project_id}/chats")
async def create_chat(view: Viewing, project_id: Id, name: Text = "") -> Response:
    chat = await view.projects.create_chat(await view.projects.get(project_id), name)
    return go_to(f"/chats/{chat.id}")


@router.post("/deleted-chats")
async def deleted_chats(view: Viewing, chat: Ids) -> list[int]:
    """Tell a browser which of its drafts to drop."""
    return await view.projects.deleted_chats(chat)


@router.post("/chats/{chat_id}/name")
async def rename_chat(view: Viewing, chat_id: Id, name: Text = "") -> Response:
    await view.projects.rename_chat(await view.projects.chat(chat_id), name)
    return go_to(f"/chats/{chat_id}")


@router.delete("/chats/{chat_id}")
async def delete_chat(view: Viewing, chat_id: Id) -> Response:
    scene = await view.projects.chat(chat_id)
    await view.site.exchanges.stop_in(chat_id)
    await view.projects.delete_chat(scene)
    return go_to(f"/projects/{scene.space.id}")
