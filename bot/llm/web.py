"""What one reply may do on the web, and what it did there."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


class WebPage(NamedTuple):
    """A page on the web. Both fields are a stranger's text, so escape them before showing them."""

    url: str
    title: str


@dataclass(slots=True)
class WebAccess:
    """Lets one reply use the provider's own search and fetch. Make a new one for each reply.

    The provider applies each limit to one request, and a reply may take several. So once the
    reply's total reaches a limit, the model must answer with what it has.
    """

    max_searches: int = 5
    """0 turns search off."""
    max_fetches: int = 5
    """0 turns fetching off."""
    allowed_domains: Sequence[str] = ()
    """If there are any, `blocked_domains` is not sent: the provider takes only one list."""
    blocked_domains: Sequence[str] = ()

    queries: list[str] = field(default_factory=list, init=False)
    fetched: list[str] = field(default_factory=list, init=False)
    """The addresses that the model tried to open."""
    cited: list[WebPage] = field(default_factory=list, init=False)
    """The reply's text already links to these."""
    errors: list[str] = field(default_factory=list, init=False)
    """The provider's code for each search or fetch that failed, such as `url_not_accessible`."""
    has_results: bool = field(default=False, init=False)
    """Text from the web has reached the model. It is set before any later `Tool` runs."""

    @property
    def is_used_up(self) -> bool:
        """Whether the reply has reached either limit."""
        return 0 < self.max_searches <= len(self.queries) or (
            0 < self.max_fetches <= len(self.fetched)
        )
