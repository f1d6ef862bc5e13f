"""Uploads and downloads files. A message can name any URL, so only Slack's hosts get the token."""

from functools import partial
from urllib.parse import urljoin

import aiohttp
from yarl import URL

from adapters.slack.api import Api, Json, as_slack_errors
from bot.answers import File
from bot.events import Attachment, DeliveryError

DOWNLOAD_LIMIT = 50 * 2**20
"""Caps a file whose size Slack did not state. The core's own limits are lower."""
_FILE_HOSTS = (
    "https://files.slack.com",
    "https://files-origin.slack.com",
    "https://files.slack-gov.com",
)
_MAX_REQUESTS = 4
_DOWNLOAD_SECONDS = 120
_REFUSED = "Slack would not send that file. It may be deleted, or the app may lack files:read."


def attachment(api: Api, file: Json) -> Attachment:
    """Describe a file that came with a message or a form, without fetching it."""
    return Attachment(file.get("name") or "file", file.get("size") or 0, partial(_fetch, api, file))


async def upload(api: Api, channel: str, file: File) -> None:
    with as_slack_errors():
        await api.client.files_upload_v2(channel=channel, filename=file.name, file=file.data)


async def _fetch(api: Api, file: Json) -> bytes:
    if file.get("file_access") == "check_file_info":  # Slack Connect sends only the id.
        file = (await api.call("files.info", file=file["id"]))["file"]
    url = file.get("url_private_download") or file.get("url_private") or ""
    # The sharer chooses an external file's URL, which could point at the Web API.
    if file.get("is_external") or not _is_slack_url(url, api.settings.api_url):
        raise DeliveryError("That file is not stored in Slack. Upload a copy of it.")
    with as_slack_errors():
        return await _download(api, url, file)


async def _download(api: Api, url: str, file: Json) -> bytes:
    """Follow Slack's redirects. Its own hosts want the token again, and its CDN needs none."""
    token = {"Authorization": f"Bearer {api.client.token}"}
    for _ in range(_MAX_REQUESTS):
        async with api.session.get(
            url,
            headers=token if _is_slack_url(url, api.settings.api_url) else None,
            allow_redirects=False,
            proxy=api.client.proxy,
            timeout=aiohttp.ClientTimeout(_DOWNLOAD_SECONDS),
        ) as response:
            if "Location" not in response.headers:
                return await _content(response, file)
            url = urljoin(url, response.headers["Location"])
    raise DeliveryError(_REFUSED)


def _is_slack_url(url: str, api_url: str) -> bool:
    try:
        return URL(url).origin() in [URL(known).origin() for known in (*_FILE_HOSTS, api_url)]
    except ValueError:
        return False


async def _content(response: aiohttp.ClientResponse, file: Json) -> bytes:
    sign_in_page = response.content_type == "text/html" and file.get("filetype") != "html"
    if response.status != 200 or sign_in_page:
        raise DeliveryError(_REFUSED)
    data = bytearray()
    async for chunk in response.content.iter_any():
        data += chunk
        if len(data) > DOWNLOAD_LIMIT:
            raise DeliveryError(f"That file is over {DOWNLOAD_LIMIT >> 20} MB. Send a smaller one.")
    return bytes(data)
