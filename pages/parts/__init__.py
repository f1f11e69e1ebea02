"""Pieces of the Streamlit screens."""
