"""The Folium map of one sheet. It is constant: all that changes is fetched by its script."""

import folium
from folium.template import Template

from core.scans.display import TILE_PX
from core.store.sheets import Sheet
from pages.common import route


class EditorScript(folium.MacroElement):
    """Only our own ids go in here. Users' text reaches the script as JSON."""

    _template = Template("""
        {% macro script(this, kwargs) %}
        import({{ this.module|tojson }}).then((editor) => editor.start(
            {{ this._parent.get_name() }}, {{ this.scan.get_name() }}, {{ this.sheet_url|tojson }}));
        {% endmacro %}
    """)

    def __init__(self, scan: folium.TileLayer, sheet_url: str) -> None:
        super().__init__()
        self.module, self.scan, self.sheet_url = route("static/main.js"), scan, sheet_url


def editor_map(sheet: Sheet) -> folium.Map:
    sheet_url = route(f"sheets/{sheet.id}")
    result = folium.Map(
        location=(-sheet.height / 2, sheet.width / 2),
        crs="Simple",
        tiles=None,
        zoom_start=1,
        zoom_control="topright",
        attribution_control=False,
        keyboard=False,
        double_click_zoom=False,
        zoom_animation=False,
        fade_animation=False,
    )
    # Leaflet alone, from this server: Folium's defaults are on the internet.
    result.default_js = [("leaflet", route("leaflet/leaflet.js"))]
    result.default_css = [("leaflet", route("leaflet/leaflet.css"))]
    scan = folium.TileLayer(
        sheet_url + "/scan/{z}/{x}/{y}",
        attr="scan",
        tile_size=TILE_PX,
        no_wrap=True,
        bounds=[[-sheet.height, 0], [0, sheet.width]],
        min_zoom=-6,
        max_zoom=4,
    )
    # Folium reads a native zoom of 0 as unset.
    scan.options["max_native_zoom"] = 0
    scan.add_to(result)
    EditorScript(scan, sheet_url).add_to(result)
    return result
