"""Who is running an operation, and so which memories it may reach."""

from dataclasses import dataclass

from bot.audience import Audience
from bot.context import SpeakerContext


@dataclass(frozen=True, slots=True)
class Actor:
    """A person who runs an operation in one channel."""

    visit: SpeakerContext
    private: bool = True
    """Only they see the result, as with a command. The whole channel sees a tool's."""

    @property
    def id(self) -> int:
        return self.visit.person.id

    @property
    def audience(self) -> Audience:
        """The readers of the result."""
        return self.visit.private_audience if self.private else self.visit.audience

    @property
    def scope(self) -> Audience | None:
        """Limits which of their own data they can reach. None means all of it, everywhere."""
        return None if self.private and self.visit.scene.space.platform.has_dms else self.audience
