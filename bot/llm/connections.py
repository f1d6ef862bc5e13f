"""How both model SDKs hold their connections.

Each is given its aiohttp transport, which takes less processor time than its default.
"""

import httpx2

TIMEOUT = httpx2.Timeout(None, connect=10)
"""The caller keeps the deadline of the whole answer."""
LIMITS = httpx2.Limits(max_connections=1000, keepalive_expiry=60)
"""With the default of five seconds, nearly every turn of a chat would wait for a TLS handshake."""
