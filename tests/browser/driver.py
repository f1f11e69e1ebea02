"""Working the Review screen with real keys and clicks, in scan pixels."""

import re

from playwright.sync_api import expect

from tests.shapes import UTM, read_layer


class Editor:
    def __init__(self, page, folder, sheet=None):
        self.page, self.folder, self.sheet = page, folder, sheet
        self.attach()

    def attach(self):
        self.frame = self.page.wait_for_selector(".st-key-editor iframe", state="attached").content_frame()
        self.frame.wait_for_function("window.editor?.sheet.about")

    def reload(self):
        self.page.reload()
        self.attach()

    def __getitem__(self, selector):
        return self.frame.locator(selector)

    def button(self, name):
        return self.frame.get_by_role("button", name=name)

    @property
    def fault(self):
        return self["#card"].get_attribute("data-fault")

    @property
    def open_errors(self):
        self.wait_until_saved()
        return int(self["#open"].inner_text().replace(",", ""))

    def wait_until_saved(self):
        expect(self["#saved"]).to_have_text("All saved")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.wait_until_saved()

    def pick_tool(self, name):
        self["#tools"].get_by_role("button", name=re.compile(f"^{name}")).click()
        self.frame.evaluate("editor.viewport.fit([0, 0, editor.sheet.about.width, editor.sheet.about.height])")

    def on_screen(self, x, y):
        (left, top, *_), zoom = self.frame.evaluate("[editor.viewport.box, editor.viewport.zoom]")
        stage = self["#stage"].bounding_box()
        return stage["x"] + (x - left) * zoom, stage["y"] + (y - top) * zoom

    def click(self, *points):
        for point in points:
            self.page.mouse.click(*self.on_screen(*point))

    def lasso(self, first, *others):
        self.page.mouse.move(*self.on_screen(*first))
        self.page.mouse.down()
        for point in others:
            self.page.mouse.move(*self.on_screen(*point), steps=3)
        self.page.mouse.up()

    def expect_fixes(self, count):
        expect(self["#fixes"]).to_have_text(str(count))

    def download(self):
        self.wait_until_saved()
        self.frame.get_by_role("tab", name="Sheet").click()
        with self.page.expect_download() as download:
            self["#download"].click()
        download.value.save_as(self.folder / "download.gpkg")
        return self.folder / "download.gpkg"

    def exported(self, layer="contours", georeference=UTM):
        return read_layer(self.download(), layer, georeference)
