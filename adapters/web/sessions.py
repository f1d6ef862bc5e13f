"""The owner's login: a cookie signed with their token, so that a new token ends every login."""

import hmac
import re
import secrets
from datetime import UTC, datetime, timedelta
from urllib.parse import quote, unquote

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from bot.clock import Clock
from bot.operations.logins import Login
from bot.operations.tokens import is_same_token

LIFETIME = timedelta(days=30)
RETURN_SECONDS = 900

_ORIGIN = re.compile(r"^https?://[^/]*")
_OWN_PAGE = re.compile(r"/(?![/\\])[!-~]{0,1200}")


class Sessions:
    """Issues and checks login cookies and CSRF tokens."""

    def __init__(self, owner_token: str, clock: Clock) -> None:
        self._token = owner_token
        self._clock = clock
        # Cookies are shared between ports, and one machine may run two bots.
        self._cookie = f"wellkept_{self._signed('cookie')[:8]}"
        self._page_cookie = f"{self._cookie}_page"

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
        return self.login_of(request) is not None

    def login_of(self, request: Request) -> Login | None:
        """Return the login of a cookie that is signed and has not expired."""
        claim, _, signature = request.cookies.get(self._cookie, "").partition(".")
        if not is_same_token(signature, self._signed(f"session {claim}")):
            return None
        seconds, _, login_id = claim.partition("-")
        login = Login(login_id, datetime.fromtimestamp(int(seconds), UTC))
        return login if self._clock() < login.expires_at else None

    def remember_page(self, address: str, response: Response) -> None:
        """Note the page to open after logging in. A cookie also works with the printed link."""
        if _OWN_PAGE.fullmatch(page := _ORIGIN.sub("", address)):
            value = quote(page, safe="")
            response.set_cookie(self._page_cookie, value, RETURN_SECONDS, httponly=True)

    def return_to_page(self, request: Request) -> Response:
        """Redirect to the page that was asked for before logging in, or else to the home page."""
        page = unquote(request.cookies.get(self._page_cookie, ""))
        response = RedirectResponse(page if _OWN_PAGE.fullmatch(page) else "/", 303)
        if page:
            response.delete_cookie(self._page_cookie)
        return response

    def csrf_token(self, request: Request) -> str:
        return self._signed(f"csrf {request.cookies.get(self._cookie, '')}")

    def _signed(self, text: str) -> str:
        return hmac.new(self._token.encode(), text.encode(), "sha256").hexdigest()
