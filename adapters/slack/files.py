"""Files in and out. A message can name any address, so the token goes to Slack's own alone."""

from functools import partial

import aiohttp
from yarl import URL

from adapters.slack.api import Api, Json, as_slack_errors
from bot.answers import File
from bot.events import Attachment, DeliveryError

DOWNLOAD_LIMIT = 50 * 2**20
"""A stop for a file whose size Slack did not state. The core's own limits are lower."""
_FILE_HOSTS = ("https://files.slack.com", "https://files.slack-gov.com")
_DOWNLOAD_SECONDS = 120


def attachment(api: Api, file: Json) -> Attachment:
    """Describe a file that came with a message or a form, without fetching it."""
    return Attachment(file.get("name") or "file", file.get("size") or 0, partial(_fetch, api, file))


async def upload(api: Api, channel: str, file: File) -> None:
    """Post a file in a channel."""
    with as_slack_errors():
        await api.client.files_upload_v2(channel=channel, filename=file.name, file=file.data)


async def _fetch(api: Api, file: Json) -> bytes:
    if file.get("file_access") == "check_file_info":  # Slack Connect sends only the id.
        file = (await api.call("files.info", file=file["id"]))["file"]
    url = file.get("url_private_download") or file.get("url_private") or ""
    if not _is_slacks(url, api.settings.api_url):
        raise DeliveryError("That file is not stored in Slack. Upload a copy of it.")
    with as_slack_errors():
        async with api.session.get(
            url,
            headers={"Authorization": f"Bearer {api.client.token}"},
            allow_redirects=False,
            proxy=api.client.proxy,
            timeout=aiohttp.ClientTimeout(_DOWNLOAD_SECONDS),
        ) as response:
            return await _content(response, file)


def _is_slacks(url: str, api_url: str) -> bool:
    try:
        return URL(url).origin() in [URL(known).origin() for known in (*_FILE_HOSTS, api_url)]
    except ValueError:
        return False


async def _content(response: aiohttp.ClientResponse, file: Json) -> bytes:
    sign_in_page = response.content_type == "text/html" and file.get("filetype") != "html"
    if response.status != 200 or sign_in_page:
        raise DeliveryError(
            "Slack would not hand over that file. It may be deleted, "
            "or the app may lack the scope files:read."
        )
    data = bytearray()
    async for chunk in response.content.iter_any():
        data += chunk
        if len(data) > DOWNLOAD_LIMIT:
            raise DeliveryError(f"That file is over {DOWNLOAD_LIMIT >> 20} MB. Send a smaller one.")
    return bytes(data)
