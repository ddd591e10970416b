"""A full disk, a read-only folder, a closed pipe or a kill leaves no partial output and harms no existing file."""

import os
import signal
import subprocess
import sys
from itertools import count

import pytest

from support import installs
from support.installs import files_under

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")

# Root may write anywhere, so the refusal is played by an audit hook. It sees the same calls that the system would.
READ_ONLY = """
def refuse(event, arguments):
    writes = event in ("os.mkdir", "os.rename", "os.link") or (event == "open" and arguments[2] & os.O_CREAT)
    if writes and str(arguments[0]).startswith("out"):
        raise PermissionError(13, "Permission denied")
sys.addaudithook(refuse)
"""
FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))"
KILL_AT_STEP = """
steps = iter(range(1, 99))
def kill(event, arguments):
    if event in ("open", "os.rename", "os.link") and str(arguments[0]).startswith("out") and next(steps) == {step}:
        os.kill(os.getpid(), {signal})
sys.addaudithook(kill)
"""
OLD = {"hero.gltf": b"old", "hero.bin": b"old"}


@pytest.fixture
def run(tmp_path):
    """Run the program after some lines of Python, beside `hero.cir` and a folder `out` that holds `OLD`."""
    (tmp_path / "hero.cir").write_bytes(installs.body(texture=""))
    (tmp_path / "hero.ani").write_bytes(installs.motion())
    (tmp_path / "out").mkdir()

    def program(arguments, before="", **streams):
        for name, content in OLD.items():
            (tmp_path / "out" / name).write_bytes(content)
        script = f"import os, sys\n{before}\nfrom oldbones.cli import run\nrun()"
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
        done = subprocess.run([sys.executable, "-Bc", script, *arguments.split()], cwd=tmp_path, text=True, **streams)
        assert "Traceback" not in (done.stderr or "")
        return done

    return program


@pytest.mark.parametrize("mishap", [FULL_DISK, READ_ONLY], ids=["full", "read-only"])
@pytest.mark.parametrize(
    "arguments",
    ["convert hero.cir -o out/hero.gltf -f", "convert . -o out --to gltf -f", "dump hero.cir -o out/new/hero.json"],
)
def test_a_disk_that_takes_nothing_is_left_as_it_was(run, tmp_path, mishap, arguments):
    done = run(arguments, mishap)
    assert (done.returncode, "error UNWRITABLE" in done.stderr, ".oldbones" in done.stderr) == (1, True, False)
    assert {path.name for path in (tmp_path / "out").iterdir()} == OLD.keys()
    assert files_under(tmp_path / "out") == OLD


def test_a_kill_at_any_step_leaves_each_file_whole(run, tmp_path):
    arguments, states = "convert hero.cir -o out/hero.gltf -f", []
    for step in count(1):
        done = run(arguments, KILL_AT_STEP.format(step=step, signal=int(signal.SIGKILL)))
        states.append({name: data for name, data in files_under(tmp_path / "out").items() if name[0] != "."})
        if not done.returncode:
            break
    assert len(states) > 4
    assert states[-1].keys() == OLD.keys()
    assert all(state.get(name) in (OLD[name], states[-1][name]) for state in states for name in OLD)


def test_a_request_to_stop_undoes_the_whole_set(run, tmp_path):
    done = run("convert hero.cir -o out/hero.gltf -f", KILL_AT_STEP.format(step=6, signal=int(signal.SIGTERM)))
    assert (done.returncode, done.stderr, files_under(tmp_path / "out")) == (130, "oldbones: stopped\n", OLD)


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
@pytest.mark.parametrize("arguments", ["dump hero.cir", "convert hero.cir -o out/new.glb", "info none", "--help"])
def test_a_closed_pipe_ends_the_program_quietly(run, tmp_path, stream, arguments):
    reading, writing = os.pipe()
    os.close(reading)
    done = run(arguments, **{stream: writing})
    os.close(writing)
    assert done.returncode in (0, 1)
    assert "pipe" not in (done.stderr or "").lower()
    assert files_under(tmp_path / "out").keys() - OLD.keys() == ({"new.glb"} if "new" in arguments else set())


def test_streams_that_were_never_open_are_not_needed(run, tmp_path):
    assert run("convert . -o out", "sys.stdout = sys.stderr = None").returncode == 0
    assert (tmp_path / "out/hero.glb").is_file()


def test_stdout_on_a_full_disk_is_reported(run, tmp_path):
    with (tmp_path / "hero.json").open("wb") as file:
        done = run("dump hero.cir", FULL_DISK, stdout=file)
    assert (done.returncode, done.stderr.startswith("oldbones: ")) == (1, True)
