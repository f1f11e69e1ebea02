"""What every screen needs."""

import re
from functools import cache

import streamlit as st

from core.access import needs_sign_in
from core.store.workspace import Workspace


@cache
def workspace() -> Workspace:
    return Workspace()


def is_team() -> bool:
    return needs_sign_in(st.get_option("server.address"))


def base_path() -> str:
    return f"/{st.get_option('server.baseUrlPath')}".replace("//", "/").rstrip("/")


def route(path: str) -> str:
    """Streamlit does not put its base path before our own routes."""
    return f"{base_path()}/desk/{path}"


def plain(text: str) -> str:
    """Users' text, for the many places where Streamlit would read Markdown."""
    # The joiner also stops addresses becoming links, and :names: becoming icons.
    return re.sub(r"([!-/:-@\[-`{-~])", lambda sign: "\\" + sign[1] + "\u2060" * (sign[1] in ":@."), text)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
