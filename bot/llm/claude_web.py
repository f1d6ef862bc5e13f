"""Claude's web search and fetch, which run on Anthropic's servers."""

import re

from bot.llm.backend import Json, ModelAnswer, ModelRequest
from bot.llm.model import Prompt
from bot.llm.web import WebAccess, WebPage
from bot.text.citations import web_link

_MAX_PAGE_TOKENS = 20_000
_ADDRESS = re.compile(r"https?://|www\.", re.IGNORECASE)
_ALL, _NONE = {"type": "all"}, {"type": "none"}
_SEARCH_ONLY = {"type": "only", "tools": [{"type": "tool_reference", "name": "web_search"}]}


def web_tools(web: WebAccess, prompt: Prompt) -> list[Json]:
    """Declare the tools that `web` allows."""
    # Any other caller runs code, which is outside zero data retention.
    shared: Json = {"allowed_callers": ["direct"]}
    if web.allowed_domains:
        shared["allowed_domains"] = list(web.allowed_domains)
    elif web.blocked_domains:
        shared["blocked_domains"] = list(web.blocked_domains)
    search = {"type": "web_search_20260318", "name": "web_search", "max_uses": web.max_searches}
    fetch = {
        "type": "web_fetch_20260318",
        "name": "web_fetch",
        "max_uses": web.max_fetches,
        "max_content_tokens": _MAX_PAGE_TOKENS,
        "url_sources": _url_sources(web, prompt),
        # Citations are on for all of a request's documents or for none, and ours have none.
        "citations": {"enabled": all(f.media_type != "application/pdf" for f in prompt.media)},
    }
    return [tool | shared for tool in (search, fetch) if tool["max_uses"]]


def finish_block(block: Json, request: ModelRequest, answer: ModelAnswer) -> str:
    """Note what a complete block did on the web, and return the links to show after it."""
    if (web := request.web) is None:
        return ""
    match block:
        case {"type": "server_tool_use", "name": "web_search", "input": arguments}:
            web.queries.append(str(arguments.get("query", "")))
        case {"type": "server_tool_use", "name": "web_fetch", "input": arguments}:
            web.fetched.append(str(arguments.get("url", "")))
        case {"tool_use_id": _, "content": {"error_code": code}}:
            web.errors.append(str(code))
        case {"tool_use_id": _}:
            web.has_results = True
        case {"type": "text", "citations": [_, *_] as citations}:
            fetched = _fetched_pages(*request.rounds, answer)
            pages = [page for cited in citations if (page := _cited_page(cited, fetched))]
            web.cited = list(dict.fromkeys([*web.cited, *pages]))
            links = "".join(dict.fromkeys(web_link(page.url) for page in pages))
            # A fence closes its code only on a line of its own.
            return f"\n{links}" if links and block["text"].endswith("```") else links
    return ""


def searches_in(answer: ModelAnswer) -> int:
    """Count the searches that worked. Those that failed are free."""
    return sum(
        block["type"] == "web_search_tool_result" and isinstance(block.get("content"), list)
        for block in answer.blocks.values()
    )


def _url_sources(web: WebAccess, prompt: Prompt) -> Json:
    # Recalled text is user input to the API too, so it is ruled out unless a person gave a link.
    was_given = any(line.role == "user" and _ADDRESS.search(line.text) for line in prompt.lines)
    return {
        "user_input": _ALL if was_given else _NONE,
        "client_tool_results": _NONE,
        "server_tool_results": _SEARCH_ONLY if web.max_searches else _NONE,
    }


def _fetched_pages(*answers: ModelAnswer) -> list[WebPage]:
    results = (
        block["content"]
        for answer in answers
        for block in answer.blocks.values()
        if block["type"] == "web_fetch_tool_result" and "url" in block["content"]
    )
    return [WebPage(result["url"], result["content"].get("title") or "") for result in results]


def _cited_page(citation: Json, fetched: list[WebPage]) -> WebPage | None:
    match citation:
        case {"url": str(url)}:
            return WebPage(url, citation.get("title") or "")
        case {"document_index": int(index)} if 0 <= index < len(fetched):
            return fetched[index]
    return None
