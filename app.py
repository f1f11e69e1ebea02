"""The web app: `contourdesk app`, or `streamlit run app.py`."""

from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from pages import review, sheets, training
from pages.editor.routes import ROUTES
from pages.guard import Guard

ASSETS = Path(__file__).parent / "pages" / "assets"


def main() -> None:
    st.set_page_config("Contour Desk", ASSETS / "icon.svg", layout="wide")
    st.logo(ASSETS / "logo.svg", size="large")
    st.html(ASSETS / "pages.css")
    screens = [
        st.Page(sheets.show, title="Sheets", icon=":material/stacks:", url_path="sheets", default=True),
        review.page(),
        st.Page(training.show, title="Training", icon=":material/school:", url_path="training"),
    ]
    st.navigation(screens, position="top").run()


# A callable, not a script: with a script, Streamlit would serve the files in pages/ by itself.
app = st.App(main, routes=ROUTES, middleware=[Middleware(Guard)])
