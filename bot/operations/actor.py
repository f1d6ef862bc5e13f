"""Who runs an operation, which decides the memories it can access."""

from dataclasses import dataclass

from bot.audience import Audience
from bot.context import SpeakerContext


@dataclass(frozen=True, slots=True)
class Actor:
    """A person who runs an operation in one channel."""

    visit: SpeakerContext
    private: bool = True
    """True if only they see the result, as with a command. A tool's result is public."""
    public_only: bool = False
    """The result may leave the space, so it holds only what every full member can read."""

    @property
    def id(self) -> int:
        return self.visit.person.id

    @property
    def audience(self) -> Audience:
        """The readers of the result."""
        if self.public_only:
            return self.visit.audience.public()
        return self.visit.private_audience if self.private else self.visit.audience

    @property
    def scope(self) -> Audience | None:
        """Limits which of their own data they can access. None means all of it."""
        return None if self.private and self.visit.scene.space.platform.has_dms else self.audience
