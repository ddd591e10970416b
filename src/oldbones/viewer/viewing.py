"""`view`: a model, or a folder of them, in the browser."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from oldbones.converters.options import Options
from oldbones.diagnostics import Report, UsageError, limits
from oldbones.diagnostics.codes import BAD_USAGE
from oldbones.files import Input, StrPath, write_files
from oldbones.rendering.subjects import collection_of, scene_of
from oldbones.scene import Scene
from oldbones.viewer.codes import THREE_FROM_CDN
from oldbones.viewer.exhibits import MEDIA_TYPES, Exhibition, Part, Solo
from oldbones.viewer.page import THREE_CDN, carries_three, data_url, page_of


def view(
    source: Input | Scene,
    page: StrPath | None = None,
    *,
    port: int = 0,
    browser: bool = True,
    on_ready: Callable[[str, Report], None] | None = None,
    **options: Any,
) -> Report:
    """Show a model, a folder, an archive or a game. Other keywords are those of `convert`.

    With `page`, write one self-contained HTML file. Otherwise serve on loopback at `port`, or at any free one, until
    interrupted. `on_ready` is then called with the address and the report, and `browser` says whether to open one.
    """
    if page is not None and Path(page).suffix.lower() not in (".html", ".htm"):
        raise UsageError(BAD_USAGE("the page's name must end in .html", file=str(page)))
    chosen = Options.of(**options)
    exhibition = exhibition_of(source, chosen)
    if not carries_three():
        message = f"this install was built without npm, so the page loads three.js from a CDN: {THREE_CDN}"
        exhibition.report.diagnostics.append(THREE_FROM_CDN(message))
    if page is None:
        _serve(exhibition, port, browser, on_ready)
    else:
        write_files({Path(page): [_self_contained(exhibition)]}, exhibition.report, force=chosen.force)
    return exhibition.report


def exhibition_of(source: Input | Scene, options: Options) -> Exhibition:
    if found := collection_of(source, options):
        from oldbones.viewer.collection import Collection

        return Collection(found, options)
    return Solo(scene_of(source, options), options)


def _self_contained(exhibition: Exhibition) -> bytes:
    embedded = 0

    def embed(index: int, part: Part) -> str:
        nonlocal embedded
        data = exhibition.part(index, part)
        embedded += len(data)
        limits.PAGE_BYTES.check(embedded, file=exhibition.title)
        return data_url(MEDIA_TYPES[part], data)

    return page_of(exhibition, embed)


def _serve(exhibition: Exhibition, port: int, browser: bool, on_ready: Callable[[str, Report], None] | None) -> None:
    import webbrowser

    from oldbones.viewer.server import Server

    with Server(exhibition, port) as server, suppress(KeyboardInterrupt):
        if on_ready:
            on_ready(server.url, exhibition.report)
        if browser:  # some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=(server.url,), daemon=True).start()
        server.serve_forever()
