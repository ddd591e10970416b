"""`view` without a browser: the page as a file, and the server."""

import base64
import json
import re
import shutil
import subprocess
import sys
from http.client import HTTPConnection
from queue import SimpleQueue
from urllib.parse import urlsplit

import pytest

import oldbones
from oldbones.diagnostics import limits
from oldbones.viewer import page

from support.browser import serving
from support.outside import ROOT
from support.props import worm


@pytest.fixture
def model(tmp_path):
    oldbones.save(worm(), tmp_path / "in" / "worm.glb")
    return tmp_path / "in" / "worm.glb"


@pytest.fixture
def static(tmp_path, monkeypatch):
    """The page's files, as an install without npm has them."""
    shutil.copytree(str(page.STATIC), tmp_path / "static", ignore=shutil.ignore_patterns("three.js"))
    monkeypatch.setattr(page, "STATIC", tmp_path / "static")
    return tmp_path / "static"


def script(path, marker):
    return json.loads(re.search(f"<script[^>]*{marker}[^>]*>(.*?)</script>", path.read_text("utf-8"))[1])


def held_by(url):
    assert url.startswith("data:")
    return base64.b64decode(url.partition(",")[2])


def get(url, path, **headers):
    connection = HTTPConnection(urlsplit(url).netloc, timeout=30)
    connection.request("GET", path, headers=headers)
    with connection.getresponse() as response:
        return response.status, response.read()


def test_a_page_holds_the_converted_model_and_is_the_same_each_time(cli, model, tmp_path):
    for name in ("a.html", "b.html"):
        assert cli("view", model, "-o", tmp_path / name, "--clip", "hop").out.strip() == str(tmp_path / name)
    assert (tmp_path / "a.html").read_bytes() == (tmp_path / "b.html").read_bytes()
    (outfit,) = script(tmp_path / "a.html", "contents")["figures"][0]["outfits"]
    oldbones.convert(model, tmp_path / "direct.glb")
    assert held_by(outfit["glb"]) == (tmp_path / "direct.glb").read_bytes()
    assert json.loads(held_by(outfit["details"]))["openingClip"] == 1


def test_with_the_bundle_a_page_names_no_address(cli, model, static, tmp_path):
    (static / "three.js").write_text("export {};")
    assert cli("view", model, "-o", tmp_path / "a.html").err == ""
    assert held_by(script(tmp_path / "a.html", "importmap")["imports"]["oldbones/three.js"]) == b"export {};"
    assert "://" not in (tmp_path / "a.html").read_text("utf-8")


def test_without_it_the_pinned_version_comes_from_a_cdn_and_view_says_so(cli, model, static, tmp_path):
    done = cli("view", model, "-o", tmp_path / "a.html")
    assert done.status == 0 and "THREE_FROM_CDN" in done.err
    pinned = json.loads((ROOT / "package.json").read_bytes())["devDependencies"]["three"]
    imports = script(tmp_path / "a.html", "importmap")["imports"]
    assert imports["three"] == f"https://cdn.jsdelivr.net/npm/three@{pinned}/build/three.module.js"
    assert imports["three/addons/"] == f"https://cdn.jsdelivr.net/npm/three@{pinned}/examples/jsm/"
    assert held_by(imports["oldbones/three.js"]) == (static / "three-parts.js").read_bytes()


def test_bad_requests_write_nothing(cli, model, tmp_path):
    (tmp_path / "bad.glb").write_bytes(b"glTF")
    assert cli("view", tmp_path / "bad.glb", "-o", tmp_path / "a.html").status == 1
    assert cli("view", model, "-o", tmp_path / "a.html", "--clip", "fly").status == 1
    assert cli("view", model, "-o", tmp_path / "a.png").status == 2
    assert not list(tmp_path.glob("a.*"))


def test_a_folder_page_reports_its_bad_files_and_has_a_limit(cli, model, tmp_path, monkeypatch):
    (model.parent / "bad.glb").write_bytes(b"glTF")
    done = cli("view", model.parent, "-o", tmp_path / "a.html")
    assert done.status == 1 and done.err.count("bad.glb: error") == 1
    assert [figure["label"] for figure in script(tmp_path / "a.html", "contents")["figures"]] == ["bad.glb", "worm.glb"]
    monkeypatch.setattr(limits, "PAGE_BYTES", limits.Limit(1000, "bytes"))
    assert "LIMIT_EXCEEDED" in cli("view", model.parent, "-o", tmp_path / "b.html").err


def test_the_server_gives_only_its_own_models_and_only_under_its_own_name(model):
    (model.parent / "notes.txt").write_text("private")
    with serving(model.parent) as server:
        assert server.socket.getsockname()[0] == "127.0.0.1"
        assert get(server.url, "/models/0/glb")[1].startswith(b"glTF")
        assert get(server.url, "/models/0/thumbnail")[1][8:12] == b"WEBP"
        for path in ("/notes.txt", "/worm.glb", "/../in/notes.txt", "/models/1/glb", "/models/-1/glb", "/models/0/x"):
            assert get(server.url, path)[0] == 404, path
        assert get(server.url, "/", Host="localhost:8000")[0] == 200
        for host in ("other.example", "127.0.0.1.example", ""):
            assert get(server.url, "/", Host=host)[0] == 403, host


def test_a_taken_port_is_named(cli, model):
    with serving(model) as server:
        done = cli("view", model, "--port", server.server_address[1], "--no-browser")
    assert done.status == 1 and "CANNOT_SERVE" in done.err


def test_the_command_prints_its_address_and_serves_there(model):
    command = [sys.executable, "-m", "oldbones", "view", model, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            status, body = get(process.stdout.readline().strip(), "/")
        finally:
            process.terminate()
    assert status == 200 and body.startswith(b"<!doctype html>")


def test_the_browser_is_opened_and_an_interrupt_ends_the_serving(cli, model, monkeypatch):
    opened = SimpleQueue()

    def until_opened(server):
        assert opened.get(timeout=30) == server.url
        raise KeyboardInterrupt

    monkeypatch.setattr("webbrowser.open", opened.put)
    monkeypatch.setattr("oldbones.viewer.server.Server.serve_forever", until_opened)
    done = cli("view", model, "--json")
    assert done.status == 0 and json.loads(done.out)["url"].startswith("http://127.0.0.1:")
