"""The Review map: its Folium page, its scripts and its routes."""
