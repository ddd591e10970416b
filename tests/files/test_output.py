import errno
from pathlib import Path

import pytest

from oldbones import OutputError, Report
from oldbones.files import write_files


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def failing(error):
    yield b"half"
    raise error


def test_files_appear_in_new_folders(tmp_path):
    report = Report()
    write_files({tmp_path / "a/b/one": [b"1", memoryview(b"2")], tmp_path / "two": []}, report)
    assert contents(tmp_path) == {"a": False, "a/b": False, "a/b/one": b"12", "two": b""}
    assert report.outputs == [tmp_path / "a/b/one", tmp_path / "two"]


@pytest.mark.parametrize("existing", ["hero.tm", "HERO.TM"])
def test_one_existing_companion_stops_the_set_until_forced(tmp_path, existing):
    (tmp_path / existing).write_bytes(b"old")
    files = {tmp_path / "hero.cir": [b"mesh"], tmp_path / "hero.tm": [b"new"]}
    with pytest.raises(OutputError, match="OUTPUT_EXISTS"):
        write_files(files, Report())
    assert contents(tmp_path) == {existing: b"old"}
    write_files(files, Report(), force=True)
    assert contents(tmp_path) == {"hero.cir": b"mesh", "hero.tm": b"new"}


@pytest.mark.parametrize("output", ["hero.cir", "Hero.CIR", "sub/../hero.cir", "new/../hero.cir"])
def test_an_input_is_never_replaced(tmp_path, output):
    (tmp_path / "sub").mkdir()
    (tmp_path / "hero.cir").write_bytes(b"old")
    with pytest.raises(OutputError, match="OUTPUT_IS_INPUT"):
        write_files({tmp_path / output: [b"new"]}, Report(inputs=[tmp_path / "hero.cir"]), force=True)
    assert contents(tmp_path) == {"hero.cir": b"old", "sub": False}


@pytest.mark.parametrize(
    ("error", "raised"),
    [(OSError(errno.ENOSPC, "No space left"), OutputError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failed_write_changes_nothing(tmp_path, error, raised):
    (tmp_path / "one").write_bytes(b"old")
    with pytest.raises(raised):
        write_files({tmp_path / "one": [b"new"], tmp_path / "new/two": failing(error)}, Report(), force=True)
    assert contents(tmp_path) == {"one": b"old"}


@pytest.mark.parametrize("names", [["locked"], ["one", "fresh", "locked"]])
def test_a_failed_rename_puts_the_old_files_back(tmp_path, monkeypatch, names):
    before = {"one": b"old", "locked": b"old"}
    for name, content in before.items():
        (tmp_path / name).write_bytes(content)
    replace = Path.replace

    def refuse_locked(path, target):
        if path.suffix == ".part" and target.name == "locked":
            raise PermissionError(errno.EACCES, "Permission denied")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", refuse_locked)
    with pytest.raises(OutputError, match="locked: error UNWRITABLE: Permission denied"):
        write_files({tmp_path / name: [b"new"] for name in names}, Report(), force=True)
    assert contents(tmp_path) == before


def test_outputs_that_differ_only_in_case_are_refused(tmp_path):
    with pytest.raises(OutputError, match="letter case"):
        write_files({tmp_path / "a.png": [b"1"], tmp_path / "A.png": [b"2"]}, Report())
    assert contents(tmp_path) == {}


def test_a_folder_is_not_replaced(tmp_path):
    (tmp_path / "out.glb").mkdir()
    with pytest.raises(OutputError, match="folder"):
        write_files({tmp_path / "out.glb": [b""]}, Report(), force=True)
