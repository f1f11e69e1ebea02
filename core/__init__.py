"""The domain of Contour Desk. It knows no Streamlit."""
