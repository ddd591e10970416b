"""Whatever is read comes back as the same bytes, and whatever is not read ends in an error with a place."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import oldbones
from oldbones.binary import Locator, decode, encode
from oldbones.files import Source
from oldbones.formats.documents import KINDS
from oldbones.formats.dump import write_dump
from oldbones.formats.identify import by_suffix
from oldbones.formats.niff import geometry, graph
from oldbones.formats.niff.container import VERSION_1_0, VERSION_2_0, Niff
from oldbones.formats.tlj import ani, cir, xarc, xrc

from support import literal_niff, literal_tlj, outside
from support.documents import SAMPLES, exactly, leaves, tree_of

each_sample = pytest.mark.parametrize("source", SAMPLES.values(), ids=list(SAMPLES))


def kind_of(source):
    return KINDS[by_suffix(source.name)].record


@pytest.mark.parametrize("path", outside.corpus_files(*(f"**/*.{s}" for s in (*KINDS.keys() - {"xrc"}, "nif"))))
def test_the_corpus_and_its_archive_members(path):
    document = exactly(path.name, path.read_bytes())
    for member in getattr(document, "members", ()):
        exactly(member.name.decode("cp1252"), member.data)


def survives(source, data):
    """Return whether the bytes can be read, and check either outcome."""
    try:
        document = decode(kind_of(source), Source(source.name, data))
    except oldbones.InputError as error:
        assert error.diagnostic.path, error
        assert 0 <= error.diagnostic.offset <= len(data), error
        return False
    assert encode(document) == data
    return True


@each_sample
def test_a_cut_at_every_length(source):
    step = 3 if len(source.data) > 2000 else 1
    readable = [n for n in range(0, len(source.data), step) if survives(source, source.data[:n])]
    optional = {"cir": len(literal_tlj.CIR_TABLES), "xarc": len(b"end")}.get(by_suffix(source.name), 0)
    assert readable == list(range(len(source.data) - optional, len(source.data)))


@each_sample
def test_spoilt_bytes(source):
    rng, data = random.Random(1), source.data
    places = rng.sample(range(len(data)), min(len(data), 400))
    spoilt = [data[:at] + rng.choice([b"\0", b"\1", b"\x7f", b"\xff"]) + data[at + 1 :] for at in places]
    readable = [each for each in spoilt if survives(source, each)]
    assert readable
    for each in readable[:25]:
        if each[:28] == data[:28]:
            exactly(source.name, each)


@each_sample
def test_every_number_is_located(source):
    locator, pack = Locator(source, kind_of(source)), (literal_niff if "nif" in source.name else literal_tlj).pack
    skipped = ("/dump_version", "/runs/", "/anim_groups/1/block", "/anim_groups/2/block", "/anim_groups/3/block")
    numbers = [(p, v) for p, v in leaves(tree_of(source)) if type(v) in (int, float) and not p.startswith(skipped)]
    for path, value in numbers:
        word, offset = pack(value % 2**32 if isinstance(value, int) else value), locator.offset(path)
        significant = word.rstrip(b"\0") if "nif" not in source.name else word[2:] if "/colors/" in path else word
        assert source.data[offset : offset + len(significant)] == significant, path
    assert len(numbers) >= 3


@pytest.mark.parametrize(
    ("name", "path", "found"),
    [
        ("new.cir", "/joints/1", b"\0\0\0\0\0\0\xc0\x3f"),
        ("new.cir", "/joints/0/nonsense", b"\4\0\0\0root"),
        ("new.ani", "/tracks/1", b"\2\0\0\0\0\0\0\0"),
        ("set.tm", "/chunks/0/children/0/payload/levels/1/1", b"\0\x0f"),
        ("picture.xmg", "/runs/2/data", b"\xe0\x01"),
        ("archive.xarc", "/members/1/data", b"22"),
        ("archive.xarc", "/members/1/name", b"\xe5.xrc"),
        ("archive.xarc", "/padding", b"pad"),
        ("new.niff", "/objs", b"\0\2\0\0"),
        ("new.niff", "/names/0/size", b"\0\0\0\x14hip"),
    ],
)
def test_other_places(name, path, found):
    source = SAMPLES[name]
    assert source.data[Locator(source, kind_of(source)).offset(path) :].startswith(found)


words, names = st.integers(0, 2**32 - 1), st.binary(max_size=9)
floats = st.floats(width=32)


def tables(row):
    """Rows of any bits at all."""
    row = np.dtype(row)
    return st.lists(st.binary(min_size=row.itemsize, max_size=row.itemsize), max_size=3).map(
        lambda rows: np.frombuffer(b"".join(rows), row)
    )


def several(record, **fields):
    return st.lists(st.builds(record, **fields), max_size=3)


faces = several(cir.Face, material_index=words, vertices=tables(cir.VERTEX), triangles=tables(("<u4", 3)))
nodes = st.recursive(
    st.builds(xrc.Node, type=st.just(1), name=st.just(b"leaf"), unparsed=names),
    lambda inner: st.builds(xrc.Node, type=st.just(2), name=st.just(b"node"), children=st.lists(inner, max_size=3)),
    max_leaves=8,
)
DOCUMENTS = {
    "cir": st.builds(
        cir.Cir,
        unknown_b=floats,
        materials=several(cir.Material, name=names, texture_name=names, red=floats),
        joints=several(cir.Joint, name=names, children=st.lists(words, max_size=3)),
        groups=several(cir.Group, name=names, faces=faces, table_2=tables(cir.TABLE_2)),
        trailing_bytes=names,
    ),
    "ani": st.builds(
        ani.Ani,
        version=st.sampled_from([3, 256]),
        duration_ms=words,
        tracks=several(ani.Track, joint_index=words, keys=tables(ani.KEY)).map(ani.Tracks.of),
    ),
    "xrc": st.builds(xrc.Xrc, root=nodes),
    "xarc": st.builds(
        xarc.Xarc,
        members=several(xarc.Member, name=names.filter(lambda name: b"\0" not in name), data=st.binary(max_size=99)),
        padding=names,
    ),
    "niff": st.builds(
        Niff,
        version=st.sampled_from([VERSION_1_0, VERSION_2_0]),
        objs=several(graph.Obj, obj_pri=words, obj_child_link=st.lists(words, max_size=3), user_extension_block=names),
        vtx_groups=several(geometry.VtxGroup, values=tables((">f4", 3))),
        tri_groups=several(geometry.TriGroup, tris=tables(geometry.TRI)),
        names=several(graph.Name, text=names.map(lambda text: text.rstrip(b"\0"))),
    ),
}


@pytest.mark.parametrize("format", DOCUMENTS)
@given(data=st.data())
def test_documents_survive_write_and_read(format, data):
    document = data.draw(DOCUMENTS[format])
    again = exactly(f"a.{format}", oldbones.write(document))
    assert write_dump(again, format, "cp1252") == write_dump(document, format, "cp1252")


@each_sample
def test_documents_are_equal_until_one_is_edited(source):
    first, second = oldbones.read(source), oldbones.read(source)
    assert first == second
    second.trailing_bytes += b"!"
    assert first != second


def test_equality_looks_into_arrays():
    first, second = oldbones.read(SAMPLES["new.ani"]), oldbones.read(SAMPLES["new.ani"])
    second.tracks.keys["position"][2, 2] = 0
    assert first != second
