"""All the faults of one file: those of its structure, of its format's rules, and of the model that it makes."""

from collections.abc import Callable, Iterator
from typing import Any

from msgspec.structs import replace

from oldbones.binary import Locator, decode, decoded
from oldbones.converters.checks import engine
from oldbones.converters.checks.codes import BEYOND_HARDWARE, SIZE_WRONG, WINDING_DISAGREES
from oldbones.converters.checks.niff_meshes import mesh_faults
from oldbones.converters.checks.sdk import sdk_findings
from oldbones.converters.checks.structure import Faults, gathered, structure_faults
from oldbones.converters.checks.surfaces import against_normals, beyond_st
from oldbones.converters.niff.faults import faults as niff_faults
from oldbones.converters.niff.importing.file import NiffFile
from oldbones.converters.options import Options
from oldbones.converters.registry import IMPORTERS, importer_for
from oldbones.converters.tlj.faults import faces_of
from oldbones.converters.tlj.importing import codes
from oldbones.converters.tlj.importing.textures import texture_key
from oldbones.diagnostics import Diagnostic, InputError, Report
from oldbones.diagnostics.codes import LIMIT_EXCEEDED, NOTHING_TO_CONVERT, TEXTURE_MISSING
from oldbones.files import Source
from oldbones.formats.documents import KINDS
from oldbones.formats.identify import by_suffix, identify
from oldbones.formats.niff.container import Niff
from oldbones.formats.niff.graph import CULL_FRONT
from oldbones.formats.niff.words import NONE
from oldbones.formats.tlj.cir import Cir, write_cir
from oldbones.formats.tlj.words import ENCODING
from oldbones.formats.tlj.xarc import Xarc
from oldbones.scene import Mesh
from oldbones.scene.validate import validate

_RULES: dict[str, Callable[[Any, Locator], Faults]] = {
    "cir": engine.of_cir,
    "ani": engine.of_ani,
    "tm": engine.of_tm,
    "biff": engine.of_prop,
    "xmg": engine.of_xmg,
    "xrc": engine.of_xrc,
    "xarc": engine.of_xarc,
}
_SAID_BY_RULES = {codes.BYTES_UNREAD.name, codes.JOINT_UNREACHABLE.name}
_ABOUT_NEIGHBOURS = {codes.NO_CLIPS.name, codes.PARTS_UNPLACED.name, TEXTURE_MISSING.name}


def check_file(source: Source, options: Options, report: Report, archive: Xarc | None = None) -> None:
    """Add a file's faults to a report, and those of an archive's members. `archive` is the one that holds it."""
    found: list[Diagnostic] = []
    document: Any = None
    where = None
    try:
        format = identify(source)
        if format in KINDS:
            document, where = decode(KINDS[format].record, source), Locator(source, KINDS[format].record)
            for fault in _document_faults(format, document, where, options, archive):
                found.append(fault)  # one by one, to keep those that come before an error is raised
        if format in IMPORTERS and (loadable := _loadable(source, document, found)):
            known = {(fault.code, fault.path) for fault in found}
            found += [f for f in _model_faults(loadable, document, options) if (f.code, f.path) not in known]
    except InputError as error:
        found.append(error.diagnostic)
    report.diagnostics += [_placed(fault, source, document, where) for fault in found]
    report.figures["files"] = report.figures.get("files", 0) + 1
    for member in document.members if isinstance(document, Xarc) and archive is None else ():
        if by_suffix(name := decoded(member.name, options.encoding or ENCODING)):
            check_file(Source(f"{source.name}/{name}", member.data), options, report, document)


def _document_faults(format: str, document: Any, where: Locator, options: Options, archive: Xarc | None) -> Faults:
    yield from structure_faults(document, where)
    if format == "niff":
        yield from niff_faults(document, where.source, options)
        file = NiffFile(where.source, document, options)
        yield from mesh_faults(file)
        yield from gathered(where, sdk_findings(file))
    else:
        yield from _RULES[format](document, where)
    if format == "xrc" and archive is not None:
        yield from engine.missing_members(document, where, archive)


def _loadable(source: Source, document: Any, found: list[Diagnostic]) -> Source | None:
    """Return the file, or a CIR with its errors patched over, so that they do not hide the model's other faults."""
    if not any(fault.severity == "error" and fault.code != SIZE_WRONG.name for fault in found):
        return source
    if not isinstance(document, Cir) or any(fault.code == LIMIT_EXCEEDED.name for fault in found):
        return None
    return replace(source, data=b"".join(write_cir(engine.patched(document))))


def _model_faults(source: Source, document: Any, options: Options) -> Faults:
    """Yield what loading finds. Its losses and notes are about conversion, and no faults of the file."""
    loading = Report(source.name)
    try:
        scene = replace(importer_for(source)(source, options, loading), report=loading)
        validate(scene)
        for mesh, against in against_normals(scene):
            for path, rows in _fields_of(mesh, document):
                if (share := against[rows].mean()) > 0.5:
                    message = f"{share:.0%} of these triangles of {mesh.name!r} face against their normals"
                    loading.diagnostics.append(WINDING_DISAGREES(message, path=path))
        for mesh, reach in beyond_st(scene) if isinstance(document, Niff) else ():
            message = f"the ST of {mesh.name!r} reaches {reach:,.0f} texels, which 16 bits cannot hold"
            loading.add(BEYOND_HARDWARE(message, path="/st_groups"))
    except InputError as error:
        loading.add(error.diagnostic)
    unwanted = {NOTHING_TO_CONVERT.name, *_SAID_BY_RULES, *(() if source.path else _ABOUT_NEIGHBOURS)}
    for fault in loading.errors + [found for found in loading.warnings if found.severity == "warning"]:
        if fault.code not in unwanted:
            yield fault


def _placed(fault: Diagnostic, source: Source, document: Any, where: Locator | None) -> Diagnostic:
    """Fill in the file, field and offset where an importer left them out."""
    fault = replace(fault, file=fault.file or source.name)
    if where is None or fault.file != source.name or fault.offset is not None:
        return fault
    path = fault.path or _cir_path(fault, document)
    return replace(fault, path=path, offset=where.offset(path) if path else None)


def _fields_of(mesh: Mesh, document: Any) -> Iterator[tuple[str, slice]]:
    """Yield the fields that a mesh's triangles came from, unless they are meant to be seen from behind."""
    if isinstance(document, Cir):
        end = 0
        for path, face in faces_of(document):
            if face.material_index == mesh.material:
                start, end = end, end + len(face.triangles)
                yield f"{path}/triangles", slice(start, end)
        return
    link = (
        document.objs[mesh.node].obj_shape_link
        if isinstance(document, Niff) and mesh.node < len(document.objs)
        else NONE
    )
    if link == NONE or link >= len(document.shapes):
        yield "", slice(None)
    elif not document.shapes[link].shape_type & CULL_FRONT:
        yield f"/shapes/{link}/shape_tri_link", slice(None)


def _cir_path(fault: Diagnostic, document: Any) -> str:
    """Place what the importer says of a CIR as a whole."""
    if not isinstance(document, Cir):
        return ""
    if fault.code == TEXTURE_MISSING.name:
        for index, material in enumerate(document.materials):
            if (name := texture_key(material.texture_name)) and decoded(name, ENCODING) in fault.message.lower():
                return f"/materials/{index}/texture_name"
    return "/groups" if fault.code in (codes.WINDING_REVERSED.name, codes.NORMALS_REBUILT.name) else "/joints"
