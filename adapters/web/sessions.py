"""The owner's login: a cookie signed with their token, so that a new token ends every login."""

import hmac
import secrets
from datetime import timedelta

from starlette.requests import Request
from starlette.responses import Response

from bot.clock import Clock
from bot.operations.tokens import is_same_token

LIFETIME = timedelta(days=30)


class Sessions:
    """Issues and checks login cookies and CSRF tokens."""

    def __init__(self, owner_token: str, clock: Clock) -> None:
        self._token = owner_token
        self._clock = clock
        # Cookies are shared between ports, and one machine may run two bots.
        self._cookie = f"wellkept_{self._signed('cookie')[:8]}"

    def is_owners(self, token: str) -> bool:
        return is_same_token(token.strip(), self._token)

    def start(self, request: Request, response: Response) -> None:
        claim = f"{(self._clock() + LIFETIME).timestamp():.0f}-{secrets.token_hex(16)}"
        response.set_cookie(
            self._cookie,
            f"{claim}.{self._signed(f'session {claim}')}",
            max_age=int(LIFETIME.total_seconds()),
            httponly=True,
            samesite="lax",
            secure=request.headers.get("x-forwarded-proto", request.url.scheme) == "https",
        )

    def end(self, response: Response) -> None:
        response.delete_cookie(self._cookie)

    def is_logged_in(self, request: Request) -> bool:
        claim, _, signature = request.cookies.get(self._cookie, "").partition(".")
        if not is_same_token(signature, self._signed(f"session {claim}")):
            return False
        return self._clock().timestamp() < int(claim.partition("-")[0])

    def csrf_token(self, request: Request) -> str:
        return self._signed(f"csrf {request.cookies.get(self._cookie, '')}")

    def _signed(self, text: str) -> str:
        return hmac.new(self._token.encode(), text.encode(), "sha256").hexdigest()
