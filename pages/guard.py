"""The one gate before every page, websocket, upload, tile and download.

On this machine alone, it keeps out other machines and other web sites. With sign-in, it admits only invited people.
"""

from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from core.access import is_loopback
from core.review.desk import local_author
from core.store.invites import holder_of
from pages.common import base_path, is_team, workspace

COOKIE = "contourdesk"
COOKIE_AGE_S = 365 * 24 * 3600
POLICY_VIOLATION = 1008
NOT_INVITED = "Open your personal invitation link to sign in. Whoever runs this Contour Desk can make you one."


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
            return
        connection = HTTPConnection(scope)
        answer = await self._stop(connection)
        if answer is not None:
            await (answer if scope["type"] == "http" else WebSocketClose(POLICY_VIOLATION))(scope, receive, send)
        elif scope["type"] == "websocket" and is_team():
            await self.app(scope, _until_revoked(connection, receive, send), send)
        else:
            await self.app(scope, receive, send)

    async def _stop(self, connection: HTTPConnection) -> Response | None:
        """The answer for a request that goes no further. One that may pass learns its author."""
        host = connection.headers.get("host", "")
        # A foreign Origin is another site's script.
        if connection.headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            return PlainTextResponse("Contour Desk does not answer to other web sites.", 403)
        if not is_team():
            connection.state.author = local_author()
            return (
                None
                if _is_local(connection, host)
                else PlainTextResponse("Contour Desk answers only to this machine.", 403)
            )
        if (token := connection.query_params.get("invite")) and await _holder(token):
            return _signed_in(connection, token)
        connection.state.author = await _holder(connection.cookies.get(COOKIE, ""))
        return None if connection.state.author else PlainTextResponse(NOT_INVITED, 401)


def _is_local(connection: HTTPConnection, host: str) -> bool:
    """A foreign Host is a rebound DNS name."""
    host_name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    return connection.client is not None and is_loopback(connection.client.host) and is_loopback(host_name)


async def _holder(token: str) -> str | None:
    return await run_in_threadpool(holder_of, workspace(), token)


def _signed_in(connection: HTTPConnection, token: str) -> Response:
    """The redirect takes the token out of the address bar."""
    response = RedirectResponse(f"{base_path()}/", 303, {"Cache-Control": "no-store"})
    is_secure = "https" in (connection.scope["scheme"], connection.headers.get("x-forwarded-proto"))
    response.set_cookie(COOKIE, token, COOKIE_AGE_S, secure=is_secure, httponly=True, samesite="lax")
    return response


def _until_revoked(connection: HTTPConnection, receive: Receive, send: Send) -> Receive:
    """A page that is already open stops working at its next action."""

    async def checked() -> Message:
        message = await receive()
        if message["type"] == "websocket.receive" and not await _holder(connection.cookies[COOKIE]):
            await send({"type": "websocket.close", "code": POLICY_VIOLATION})
            return {"type": "websocket.disconnect", "code": POLICY_VIOLATION}
        return message

    return checked
