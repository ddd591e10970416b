import io
import unicodedata

import pytest

from oldbones import InputError, Report
from oldbones.files import files_in, find, legal_file_name, open_source, unique_names


def test_paths_bytes_and_open_files_give_the_same_data(tmp_path):
    path = tmp_path / "a.cir"
    path.write_bytes(b"data")
    report = Report()
    with path.open("rb") as file:
        sources = [open_source(given, report) for given in (path, str(path), file, b"data", io.BytesIO(b"data"))]
    assert {source.data for source in sources} == {b"data"}
    assert report.inputs == [path] * 3


@pytest.mark.parametrize("name", ["missing.cir", "."])
def test_what_is_no_file_is_unreadable(tmp_path, name):
    with pytest.raises(InputError, match="UNREADABLE"):
        open_source(tmp_path / name)


def test_find_ignores_case_and_unicode_form(tmp_path):
    (tmp_path / "Data").mkdir()
    (tmp_path / "Data" / unicodedata.normalize("NFD", "ÅSE.TM")).touch()
    assert find(tmp_path, "data", "åse.tm").is_file()
    assert [path.suffix for path in files_in(tmp_path / "Data", ".tm")] == [".TM"]


@pytest.mark.parametrize("name", ["..", ".", "", "../secret", "sub/../../secret"])
def test_find_stays_inside_its_folder(tmp_path, name):
    (tmp_path / "model/sub").mkdir(parents=True)
    (tmp_path / "secret").touch()
    assert find(tmp_path / "model", name) is None


@pytest.mark.parametrize(
    ("name", "legal"),
    [
        ("../a", ".._a"),
        ("..", "_"),
        ("C:\\x", "C__x"),
        ("NUL.cir", "_NUL.cir"),
        ("a\x1b[0m. ", "a_[0m"),
        ("Åse", "Åse"),
    ],
)
def test_legal_file_names(name, legal):
    assert legal_file_name(name) == legal


def test_unique_names_avoid_every_given_name():
    assert unique_names(["a", "A", "a_2", "a"]) == ["a", "A_3", "a_2", "a_4"]
