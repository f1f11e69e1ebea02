"""Personal sign-in tokens. Only their hashes are stored; being long and random, they need no salt."""

import secrets
from hashlib import sha256

from core.problems import Problem
from core.store.workspace import Workspace

TOKEN_BYTES = 32
LONGEST_NAME = 80
# No person may take the name under which automatic fixes are logged.
AUTOMATIC_AUTHOR = "automatic"


def invite(workspace: Workspace, name: str) -> str:
    """Return a new token for the name. Its earlier one stops working."""
    name, token = " ".join(name.split()), secrets.token_urlsafe(TOKEN_BYTES)
    if not 0 < len(name) <= LONGEST_NAME or name.lower() == AUTOMATIC_AUTHOR:
        raise Problem(f"A name has 1 to {LONGEST_NAME} characters, and is not {AUTOMATIC_AUTHOR!r}.")
    statement = "INSERT INTO invites VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET token_hash = excluded.token_hash"
    workspace.write(statement, name, _hash(token))
    return token


def revoke(workspace: Workspace, name: str) -> None:
    with workspace.transaction() as database:
        if not database.execute("DELETE FROM invites WHERE name = ?", (" ".join(name.split()),)).rowcount:
            raise Problem(f"Nobody called {name!r} is invited.")


def invited_names(workspace: Workspace) -> list[str]:
    return [row[0] for row in workspace.rows("SELECT name FROM invites ORDER BY name")]


def holder_of(workspace: Workspace, token: str) -> str | None:
    name: str | None = workspace.value("SELECT name FROM invites WHERE token_hash = ?", _hash(token))
    return name


def _hash(token: str) -> str:
    return sha256(token.encode()).hexdigest()
