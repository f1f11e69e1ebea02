"""Keeping out other machines, and other web sites open in the operator's browser."""

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from core.loopback import is_loopback


class LocalOnly:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or _is_local(scope):
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            await PlainTextResponse("Contour Desk answers only to this machine.", 403)(scope, receive, send)


def _is_local(scope: Scope) -> bool:
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    # A foreign Host is a rebound DNS name; a foreign Origin is another site's script.
    host_name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    is_own_origin = headers.get("origin") in (None, f"http://{host}", f"https://{host}")
    return bool(scope["client"]) and is_loopback(scope["client"][0]) and is_loopback(host_name) and is_own_origin
