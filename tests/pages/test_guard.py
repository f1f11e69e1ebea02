"""Against real servers on loopback."""

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from benchmarks.server import EditorClient, Server
from core.access import needs_sign_in, scans_within
from core.problems import Problem
from core.store import log
from core.store.invites import invite, revoke
from core.store.workspace import Workspace
from tests.shapes import slope_with_gap, wave, write_scan

SHEET_ROUTES = (
    "scan/0/0/0 probability/0/0/0 thumbnail query/history edits/1.jpg proposals/a.jpg export heights hillshade dem"
)
ROUTES = [
    *(
        ("GET", path)
        for path in ("/", "/review", "/training", "/favicon.png", "/_stcore/health", "/_stcore/host-config")
    ),
    *(
        ("GET", path)
        for path in ("/media/a.jpg", "/component/a/index.html", "/desk/static/main.js", "/desk/leaflet/leaflet.js")
    ),
    *(("GET", f"/desk/sheets/a/{path}") for path in SHEET_ROUTES.split()),
    ("POST", "/desk/sheets/a/exchange"),
    ("PUT", "/_stcore/upload_file/a/b"),
]


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("workspace"))


@pytest.fixture(scope="module")
def team(workspace):
    with Server(workspace, "--sign-in") as server:
        yield server


def websocket(server, **headers):
    return connect(f"ws://127.0.0.1:{server.port}/_stcore/stream", additional_headers=headers, proxy=None)


def statuses(server, **headers):
    return {server.request(method, path, headers=headers).status for method, path in ROUTES}


def test_alone_it_refuses_foreign_hosts_and_origins(workspace):
    with Server(workspace) as server:
        assert server.request("GET", "/", headers={"Origin": server.url}).status == 200
        assert statuses(server, Host="rebound.invalid") == statuses(server, Origin="http://other.invalid") == {403}
        with pytest.raises(InvalidStatus):
            websocket(server, Origin="http://other.invalid")


def test_any_address_but_loopback_needs_sign_in():
    assert [needs_sign_in(host) for host in ("127.0.0.1", "::1", "localhost", "0.0.0.0", "::", "maps.invalid")] == [
        False
    ] * 3 + [True] * 3


def test_every_route_refuses_a_missing_wrong_or_revoked_sign_in(team, workspace):
    cookie = f"contourdesk={invite(workspace, 'Ada')}"
    assert 401 not in statuses(team, Cookie=cookie)
    assert statuses(team, Cookie=cookie, Origin="http://other.invalid") == {403}
    with websocket(team, Cookie=cookie) as already_open:
        revoke(workspace, "ada")
        already_open.send(b"")
        with pytest.raises(ConnectionClosed, match="1008"):
            already_open.recv(30)
    for headers in ({}, {"Cookie": "contourdesk=guess"}, {"Cookie": cookie}):
        assert statuses(team, **headers) == {401}
        with pytest.raises(InvalidStatus):
            websocket(team, **headers)


def test_a_link_becomes_a_cookie_and_only_its_hash_is_kept(team, workspace, contourdesk):
    link = contourdesk("invite", "Bea", "--url", team.url).stdout.strip()
    token, response = (
        link.partition("=")[2],
        team.request("GET", link.removeprefix(team.url), headers={"X-Forwarded-Proto": "https"}),
    )
    assert (response.status, response.headers["Location"]) == (303, "/")
    assert {f"contourdesk={token}", "HttpOnly", "SameSite=lax", "Secure"} <= set(
        response.headers["Set-Cookie"].split("; ")
    )
    assert len(token) > 40 and not any(token.encode() in path.read_bytes() for path in workspace.root.glob("*.sqlite*"))
    invite(workspace, "Bea")
    assert team.request("GET", link.removeprefix(team.url)).status == 401


def test_operators_get_different_errors_and_a_stale_click_is_refused(team, workspace, add_lines):
    sheet = add_lines([wave(y, *span) for y in range(40, 270, 30) for span in ((0, 190), (210, 400))])
    ada, bea = (EditorClient(team, sheet.id, invite(workspace, name)) for name in ("Ada", "Bea"))
    for client in (ada, bea, ada, bea):
        client.exchange()
    assert ada.cards and bea.cards
    assert not {card["fault"] for card in ada.cards} & {card["fault"] for card in bea.cards}

    joined = ada.cards[0]["point"]
    ada.accept()
    reply = bea.exchange({"action": "tool", "tool": "delete", "points": [joined], "reach": 3})
    assert reply["refusals"] == ["Ada has just changed that line. Look again, and repeat if need be."]
    assert "sheet" not in reply and len(reply["lines"]["ids"]) == 1
    assert bea.exchange({"action": "undo"})["refusals"] == ["There is nothing to undo."]
    assert [entry.author for entry in log.entries(sheet, "is_active")] == ["Ada"]


def test_invited_people_reach_only_the_shared_folders(tmp_path):
    (shared := tmp_path / "shared").mkdir()
    inside, outside = (write_scan(folder / "a.tif", slope_with_gap()) for folder in (shared, tmp_path))
    assert scans_within("a.tif", [shared]) == scans_within(str(shared), [shared]) == [inside]
    (shared / "link.tif").symlink_to(outside)
    for typed in ("../a.tif", str(outside), "link.tif", "."):
        with pytest.raises(Problem, match="outside"):
            scans_within(typed, [shared])
    with pytest.raises(Problem, match="outside"):
        scans_within(str(inside), [])
