"""Every command and Python example in the manual runs, and every link leads somewhere."""

import re
import shlex
import shutil
import socketserver
import webbrowser
from pathlib import Path

import pytest
from msgspec.structs import replace

import oldbones

from support import installs
from support.outside import ROOT
from support.stripped import Stripped

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = ROOT / "examples"
CODE = re.compile(r"^```(\w*)\n(.*?)^```|^    (oldbones .*?)$", re.MULTILINE | re.DOTALL)


def examples_of(page):
    """Return Python blocks as text, and commands as lists of arguments."""
    found = []
    for language, block, indented in CODE.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            found.append(block)
        else:
            lines = (re.split(r"\s{3}", line)[0] for line in (block or indented).splitlines())
            found += [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("oldbones ")]
    return found


def write_game(folder):
    parts = [installs.mesh("April", "dusty.cir"), installs.textures("Body", "dusty.tm")]
    clips = installs.hierarchy("Stock", installs.anim("Idle", "dusty_idle.ani", usage=1))
    files = {path.name: path.read_bytes() for path in EXAMPLES.glob("dusty*") if path.suffix != ".niff"}
    for place in ("global", "45/00"):
        installs.write_archive(
            folder, place, [installs.template(0, "April", *parts, clips)] * (place == "global"), files
        )


def provide(names):
    """Make the files that an example expects its reader to have, from the example character."""
    dusty = oldbones.load(EXAMPLES / "dusty.cir")
    for path in (path for path in map(Path, names) if len(path.parts) == 1 and not path.exists()):
        if path.name in ("GAME", "game", "The Longest Journey"):
            write_game(path)
        elif path.name == "shared":
            path.mkdir()
        elif path.name == "sculpt.glb":
            oldbones.save(Stripped.of(dusty).scene, path)
        elif path.suffix == ".cir":
            oldbones.save(replace(dusty, clips=[replace(c, name=c.name.split("_")[1]) for c in dusty.clips]), path)
        elif path.suffix in (".glb", ".niff", ".nif"):
            oldbones.save(dusty, path)


@pytest.fixture
def sandbox(tmp_path, monkeypatch):
    def interrupt(server, *_, **__):
        raise KeyboardInterrupt

    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(webbrowser, "open", lambda url: True)
    monkeypatch.setattr(socketserver.BaseServer, "serve_forever", interrupt)


@pytest.mark.parametrize("page", [page for page in PAGES if examples_of(page)], ids=lambda page: page.name)
@pytest.mark.usefixtures("sandbox")
def test_the_examples_run(page, cli):
    namespace = {"oldbones": oldbones, "scene": oldbones.load(EXAMPLES / "dusty.cir")}
    for example in examples_of(page):
        if isinstance(example, str):
            provide(re.findall(r'oldbones\.(?:read|load|render|view|open_game)\("([^"]+)"', example))
            exec(example, namespace)
            continue
        output = example[example.index("-o") + 1] if "-o" in example else None
        provide(word for word in example if word != output)
        alternative = output and Path(output).exists()  # to an earlier command on the page
        done = cli(*example, *["--force"] * bool(alternative))
        assert done.status == 0, (example, done.err)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
