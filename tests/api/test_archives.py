import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import oldbones

from support import installs as make
from support.outside import corpus_files

HOSTILE = [
    b"../up",
    b"/etc/x",
    b"C:\\x",
    b"..",
    b"",
    b"CON",
    b"a.",
    b"a",
    b"A",
    b"a",
    b"\x81\x1b",
    b".oldbones-index.json",
]


def round_trip(data, folder):
    oldbones.unpack(data, folder / "files")
    oldbones.pack(folder / "files", folder / "again.xarc")
    return (folder / "again.xarc").read_bytes()


def test_hostile_and_repeated_names_stay_in_the_folder_and_come_back(tmp_path):
    data = make.xarc([(name, bytes([n]) * n) for n, name in enumerate(HOSTILE)], 1, b"pad", b"tail")
    assert round_trip(data, tmp_path) == data
    assert sorted(path.name for path in tmp_path.iterdir()) == ["again.xarc", "files"]
    names = [path.name for path in (tmp_path / "files").iterdir()]
    assert len({name.lower() for name in names}) == len(HOSTILE) + 1
    assert "_CON" in names


@given(st.lists(st.tuples(st.binary(max_size=300).map(lambda name: name.replace(b"\0", b"")), st.binary()), max_size=6))
def test_any_archive_comes_back(members):
    with tempfile.TemporaryDirectory() as folder:
        assert round_trip(make.xarc(members), Path(folder)) == make.xarc(members)


@pytest.mark.parametrize("path", corpus_files("tlj/game/**/*.xarc"))
def test_the_reference_archives_come_back(path, tmp_path):
    assert round_trip(path, tmp_path) == path.read_bytes()


def test_edits_keep_the_order_and_new_files_follow(tmp_path, cli):
    (tmp_path / "a.xarc").write_bytes(make.xarc({"z.xrc": b"z", "gone": b"g", "b.cir": b"b"}))
    assert cli("unpack", tmp_path / "a.xarc").status == 0
    folder = tmp_path / "a-files"
    (folder / "gone").unlink()
    (folder / "b.cir").unlink()
    (folder / "B.CIR").write_bytes(b"edited")
    (folder / "a.ani").write_bytes(b"new")
    result = cli("pack", folder)
    assert result.err.count("MEMBERS_CHANGED") == 2
    assert (tmp_path / "a-files.xarc").read_bytes() == make.xarc({"z.xrc": b"z", "b.cir": b"edited", "a.ani": b"new"})
    assert cli("pack", folder).status == cli("unpack", tmp_path / "a.xarc").status == 1


def test_a_hand_made_folder_packs(tmp_path):
    (tmp_path / "in" / "xarc").mkdir(parents=True)
    for name in ("b.cir", "A\u030ase.tm", ".DS_Store", "Thumbs.db"):
        (tmp_path / "in" / name).write_bytes(b"1")
    report = oldbones.pack(tmp_path / "in", tmp_path / "a.xarc")
    assert make.members_of(tmp_path / "a.xarc") == {"b.cir": b"1", "Åse.tm": b"1"}
    assert [warning.code for warning in report.warnings] == ["FEATURE_DROPPED", "NOT_ONE_TREE"]


@pytest.mark.parametrize(("name", "content"), [("猫.cir", b""), (".oldbones-index.json", b'{"unknown": -1}')])
def test_what_cannot_be_packed_is_named(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(oldbones.InputError, match=name):
        oldbones.pack(tmp_path, tmp_path / "a.xarc")


def test_other_inputs_are_refused(tmp_path):
    with pytest.raises(oldbones.InputError, match="not an XARC"):
        oldbones.unpack(make.body(), tmp_path)
    with pytest.raises(oldbones.InputError, match="no such folder"):
        oldbones.pack(tmp_path / "missing", tmp_path / "a.xarc")
