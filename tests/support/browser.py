"""Driving the viewer in Chromium."""

import io
import threading
from contextlib import contextmanager

import numpy as np
from PIL import Image

from oldbones.converters.options import Options
from oldbones.viewer.server import Server
from oldbones.viewer.viewing import exhibition_of

FLAGS = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-background-networking"]


@contextmanager
def serving(source):
    with Server(exhibition_of(source, Options())) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()


class Tab:
    """One page of the viewer. `complaints` gathers console errors, and requests for anything but the page's own."""

    def __init__(self, page, url):
        self.page, self.complaints, self.requests = page, [], []
        page.on("console", lambda message: message.type == "error" and self.complaints.append(message.text))
        page.on("pageerror", self.complaints.append)
        page.route("**/*", lambda route: self._screen(route, url))
        page.goto(url)
        self.wait_until_loaded()

    def _screen(self, route, url):
        self.requests.append(route.request.url)
        if route.request.url.startswith((url, "data:", "blob:")):
            route.continue_()
        else:
            self.complaints.append(f"outside request: {route.request.url}")
            route.abort()

    def wait_until_loaded(self):
        self.page.wait_for_function("document.getElementById('status').textContent !== 'Loading…'")

    def run(self, body, argument=None):
        """Run JavaScript that has `stage`, `player` and `argument` in scope."""
        script = f"async (argument) => {{ const {{ stage, player }} = await import('oldbones/main.js'); {body} }}"
        return self.page.evaluate(script, argument)

    def picture(self):
        """Return (height, width, 3): what the page has by itself put on the canvas."""
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        shot = self.page.screenshot(
            clip=self.page.locator("canvas").bounding_box(), style="canvas { outline: none !important }"
        )
        return np.array(Image.open(io.BytesIO(shot)).convert("RGB"), int)

    def scrub(self, seconds):
        self.page.locator("#scrub").fill(f"{seconds:g}")
