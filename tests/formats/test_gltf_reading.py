"""The container, URIs, accessors and compression."""

import struct
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import oldbones
from oldbones.formats.gltf import schema
from oldbones.formats.gltf.container import glb_chunks

from support.gltfs import TRIANGLE, Gltf, encoded, refusal

POSITION = "/meshes/0/primitives/0/attributes/POSITION"


def test_a_glb_is_written_in_padded_pieces_without_copying():
    data = memoryview(b"abcde")
    chunks = glb_chunks(schema.Document(schema.Asset("2.0")), [data])
    assert any(chunk is data for chunk in chunks)
    text = b'\x1c\0\0\0JSON{"asset":{"version":"2.0"}} '
    assert b"".join(chunks) == b"glTF\2\0\0\0\x40\0\0\0" + text + b"\x08\0\0\0BIN\0abcde\0\0\0"
    assert b"".join(glb_chunks(schema.Document(schema.Asset("2.0")), [])) == b"glTF\2\0\0\0\x30\0\0\0" + text


@pytest.mark.parametrize(
    "change",
    [
        lambda text: b"\xef\xbb\xbf" + text.replace(b", ", b",\r\n"),
        lambda text: text.replace(b'"count": 3', b'"count": 3.0').replace(b"5126", b"5.126e3"),
        lambda text: text + b"\0\0",
    ],
    ids=["notepad", "integers as decimals", "zero padding"],
)
def test_json_as_people_save_it(change):
    assert_array_equal(oldbones.load(change(Gltf().text())).pose(), TRIANGLE)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b'{"asset": {"version": "1.0"}, "nodes": {"a": {}}}', "this is glTF 1.0"),
        (b'{"asset": {"version": "2.1", "minVersion": "2.1"}}', "this is glTF 2.1"),
        (b'{"asset": {"version": "2.0"}, "nodes": [{"mesh": -1}]}', "at /nodes/0/mesh"),
        (b'{"asset": {"version": "2.0"}, "nodes": [{"name": "\xe5"}]}', "UTF-8"),
        ('{"asset": {"version": "2.0"}}'.encode("utf-16"), "UTF-8"),
        (b'{"asset": nope}', "(byte 0x"),
        (b'{"asset": {"version": "2.0"}, "extras": ' + b"[" * 3_000_000, "nested too deeply"),
        (b'{"asset": {"version": "2.0"}, "extras": ' + b"[" * 200 + b"]" * 200 + b"}", "LIMIT_EXCEEDED at /extras"),
        (b"", "ends too soon"),
        (b"glTF\1\0\0\0\x0c\0\0\0", "GLB version 1"),
        (b"glTF\2\0\0\0\x0c\0\0\0", "JSON chunk"),
        (b"glTF\2\0\0\0\x14\0\0\0\4\0\0\0JSON", "reaches past the end"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_container_is_refused_with_its_cause(tmp_path, data, words):
    (tmp_path / "a.gltf").write_bytes(data)
    with pytest.raises(oldbones.InputError) as caught:
        oldbones.load(tmp_path / "a.gltf")
    assert words in str(caught.value)


@pytest.mark.parametrize(
    ("uri", "name"),
    [
        ("my%20d%C3%A5ta.bin", "my dåta.bin"),
        ("my dåta.bin", "my dåta.bin"),
        ("100%25.bin", "100%25.bin"),
        ("./Parts\\DATA.BIN", "parts/data.bin"),
        ("parts/../data.bin", "data.bin"),
    ],
)
def test_a_companion_is_found_however_it_is_spelled(tmp_path, uri, name):
    gltf = Gltf()
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(gltf.binary)
    (tmp_path / "a.gltf").write_bytes(gltf.text(uri))
    scene = oldbones.load(tmp_path / "a.gltf")
    assert_array_equal(scene.pose(), TRIANGLE)
    assert scene.report.inputs[1].samefile(tmp_path / name)


@pytest.mark.parametrize("uri", ["../data.bin", "%2e%2e/data.bin", "x/../../data.bin", "{path}", "{url}", "link.bin"])
def test_a_uri_cannot_leave_the_folder(tmp_path, uri):
    gltf, outside, folder = Gltf(), tmp_path / "data.bin", tmp_path / "model"
    outside.write_bytes(gltf.binary)
    folder.mkdir()
    if uri == "link.bin":
        (folder / uri).symlink_to(outside)
    (folder / "a.gltf").write_bytes(gltf.text(uri.format(path=outside, url=outside.as_uri())))
    assert refusal(folder / "a.gltf") == ("URI_REFUSED", "/buffers/0/uri")


def test_a_picture_outside_the_folder_is_not_read(tmp_path):
    (tmp_path / "red.png").write_bytes(encoded((255, 0, 0)))
    (tmp_path / "model").mkdir()
    (tmp_path / "model/a.glb").write_bytes(Gltf().paint("../red.png").glb())
    scene = oldbones.load(tmp_path / "model/a.glb")
    assert not scene.images
    assert "outside the model's folder" in scene.report.warnings[0].message


def test_a_buffer_that_cannot_be_had_is_named(tmp_path):
    (tmp_path / "a.gltf").write_bytes(Gltf().text("gone.bin"))
    assert refusal(tmp_path / "a.gltf") == refusal(Gltf().text("gone.bin")) == ("UNREADABLE", "/buffers/0/uri")
    assert refusal(Gltf().text("data:;base64,A")) == ("BAD_VALUE", "/buffers/0/uri")
    assert refusal(Gltf().text("data:,%00%00")) == ("TRUNCATED", "/bufferViews/0")


def test_interleaved_and_normalised_accessors():
    gltf = Gltf()
    rows = [struct.pack("<3h2x4B", *place, 255, 51, 0, 255) for place in [(-32768, 0, 0), (32767, 0, 0), (0, 32767, 0)]]
    shared = {"bufferView": gltf.view(b"".join(rows), byteStride=12), "count": 3, "normalized": True}
    gltf.primitive["attributes"] = {
        "POSITION": gltf.add("accessors", shared | {"componentType": 5122, "type": "VEC3"}),
        "COLOR_0": gltf.add("accessors", shared | {"componentType": 5121, "type": "VEC4", "byteOffset": 8}),
    }
    scene = gltf.load()
    assert_array_equal(scene.pose(), [[-1, 0, 0], [1, 0, 0], [0, 1, 0]])
    assert_allclose(scene.meshes[0].colours, [[1, 0.2, 0, 1]] * 3)


def sparse_triangle(rows):
    gltf = Gltf()
    del gltf["accessors"][0]["bufferView"]
    gltf["accessors"][0]["sparse"] = {
        "count": 2,
        "indices": {"bufferView": gltf.view(bytes(rows)), "componentType": 5121},
        "values": {"bufferView": gltf.view(struct.pack("<6f", 2, 0, 0, 0, 3, 0))},
    }
    return gltf


def test_a_sparse_accessor_may_start_from_zeros():
    assert_array_equal(sparse_triangle([1, 2]).load().pose(), [[0, 0, 0], [2, 0, 0], [0, 3, 0]])
    assert refusal(sparse_triangle([1, 3])) == ("INDEX_OUT_OF_RANGE", "/accessors/0/sparse/indices")


@pytest.mark.parametrize(
    ("kind", "field", "value", "expected"),
    [
        ("accessors", "count", 4, ("TRUNCATED", "/accessors/0")),
        ("accessors", "type", "VEC2", ("BAD_VALUE", POSITION)),
        ("accessors", "componentType", 5124, ("BAD_VALUE", "/accessors/0/componentType")),
        ("accessors", "bufferView", 9, ("INDEX_OUT_OF_RANGE", "/accessors/0/bufferView")),
        ("bufferViews", "byteStride", 4, ("BAD_VALUE", "/accessors/0")),
        ("bufferViews", "byteLength", 1 << 31, ("TRUNCATED", "/bufferViews/0")),
    ],
)
def test_an_error_names_the_json_path(kind, field, value, expected):
    gltf = Gltf()
    gltf[kind][0][field] = value
    assert refusal(gltf) == expected


def test_an_accessor_without_data_cannot_ask_for_any_size():
    gltf = Gltf()
    gltf["accessors"][0] = {"componentType": 5126, "type": "VEC3", "count": 1 << 31}
    assert refusal(gltf) == ("LIMIT_EXCEEDED", "/accessors/0")


def with_draco():
    data = pytest.importorskip("DracoPy").encode(np.array(TRIANGLE, float), np.array([[0, 1, 2]]), preserve_order=True)
    gltf = Gltf()
    del gltf["accessors"][0]["bufferView"]
    gltf.packed = {"bufferView": gltf.view(data), "attributes": {"POSITION": 0}}
    gltf.primitive["extensions"] = {"KHR_draco_mesh_compression": gltf.packed}
    return gltf


def with_meshopt():
    data = pytest.importorskip("meshopt").encode_gltf_buffer(np.array(TRIANGLE, np.float32), "ATTRIBUTES")
    gltf = Gltf()
    gltf.packed = gltf["bufferViews"][gltf.view(data)] | {"byteStride": 12, "count": 3, "mode": "ATTRIBUTES"}
    gltf["bufferViews"][0] = {"buffer": 1, "byteLength": 36, "extensions": {"EXT_meshopt_compression": gltf.packed}}
    gltf["buffers"] = [{"byteLength": len(gltf.binary)}, {"byteLength": 36}]
    return gltf


@pytest.mark.parametrize(("build", "module"), [(with_draco, "DracoPy"), (with_meshopt, "meshopt")])
def test_compression_needs_its_extra(monkeypatch, build, module):
    gltf = build()
    assert_allclose(gltf.load().pose(), TRIANGLE, atol=1e-4)
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(oldbones.InputError, match=rf"oldbones\[{build.__name__[5:]}\]"):
        gltf.load()


@pytest.mark.parametrize(
    ("build", "change", "code"),
    [
        (with_draco, {"bufferView": 0}, "BAD_VALUE"),
        (with_draco, {"attributes": {"POSITION": 7}}, "BAD_VALUE"),
        (with_meshopt, {"byteLength": 5}, "BAD_VALUE"),
        (with_meshopt, {"byteStride": 3}, "BAD_VALUE"),
        (with_meshopt, {"mode": "OTHER"}, "BAD_VALUE"),
        (with_meshopt, {"count": 1 << 31}, "LIMIT_EXCEEDED"),
    ],
)
def test_damaged_compression_is_refused(build, change, code):
    gltf = build()
    gltf.packed.update(change)
    found, path = refusal(gltf)
    assert found == code
    assert "_compression" in path
