"""Assembling characters from their resources, as the engine does.

A model item refers to a level template, and that to a global one. Items whose chains end in the same link are one
character. Each link may add meshes, texture sets and hierarchies of clips, in its own archive.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

from msgspec.structs import replace

from oldbones.binary import decoded
from oldbones.converters.tlj.game.archive import Member
from oldbones.converters.tlj.game.catalogue import Figure, GameClip, Variant
from oldbones.converters.tlj.game.codes import MEMBER_MISSING, REFERENCE_BROKEN
from oldbones.converters.tlj.game.resources import BODY, FACE, MODEL_ITEM, SKELETAL_ANIM, Resource, Resources
from oldbones.diagnostics import Report, limits
from oldbones.files import unique_names
from oldbones.files.names import folded
from oldbones.formats.tlj.xrc import Type

_LOW_DETAIL = "_lo_res"
_IDLE = 1
_NO_FILE = (b"", b"noname")


def characters_in(resources: Resources, report: Report) -> list[Figure]:
    groups: dict[Resource, list[Resource]] = defaultdict(list)
    for item in resources.items:
        links = chain(item, "template", resources, Report())
        in_cycle = resources.resolve(getattr(links[-1].payload, "template", [])) in links
        groups[min(links, key=resources.items.index) if in_cycle else links[-1]].append(item)
    scripted = resources.scripted_textures()
    figures = (_Character(last, items, resources, scripted, report).figure() for last, items in groups.items())
    return [figure for figure in figures if figure.variants]


def chain(start: Resource, field: str, resources: Resources, report: Report) -> list[Resource]:
    """Follow one kind of reference from `start` as far as it leads."""
    links = [start]
    while steps := getattr(links[-1].payload, field, None):
        link = resources.resolve(steps)
        if link is None or link.type != start.type or link in links or len(links) > limits.NESTING.most:
            problem = "is in no archive that was read" if link is None else "leads in a circle, or to another kind"
            message = f"the {field} of {links[-1].name!r} {problem}, so clips or textures may be missing"
            report.add(REFERENCE_BROKEN(message, file=str(links[-1].archive.path)))
            break
        links.append(link)
    return links


def member_named(resource: Resource, name: bytes, report: Report) -> Member | None:
    if name in _NO_FILE:
        return None
    member = resource.archive.member(name)
    if member is None:
        message = f"{resource.name!r} names {decoded(name, resource.archive.encoding)!r}, which this archive lacks"
        report.add(MEMBER_MISSING(message, file=str(resource.archive.path)))
    return member


class _Character:
    def __init__(
        self,
        last: Resource,
        items: list[Resource],
        resources: Resources,
        scripted: dict[Resource | None, Resource | None],
        report: Report,
    ) -> None:
        self.last, self.resources, self.scripted, self.report = last, resources, scripted, report
        self.remarks = Report()
        self.items = list(dict.fromkeys([last, *items]))
        self.chains = {item: chain(item, "template", resources, self.remarks) for item in self.items}
        self.parts = {item: list(item.below()) for item in self.items}
        hierarchies = self._all(Type.ANIM_HIERARCHY)
        self.anims = {hierarchy: self._anims_of(hierarchy) for hierarchy in hierarchies}
        named = [*self._all(Type.ANIM, SKELETAL_ANIM), *(anim for anims in self.anims.values() for anim in anims)]
        self.files = self._files([*named, *self._all(Type.TEXTURE_SET)], self.remarks)

    def figure(self) -> Figure:
        variants = self._variants()
        name = self.last.name or (variants[0].name if variants else "")
        sets = list(self._members(self._all(Type.TEXTURE_SET, BODY)))
        return Figure(
            name, "character", self.last.archive.place, variants, self._clips(), sets, self.remarks.diagnostics
        )

    def _all(self, type: int, subtype: int | None = None) -> list[Resource]:
        return [p for parts in self.parts.values() for p in parts if p.type == type and subtype in (None, p.subtype)]

    def _files(self, resources: Iterable[Resource], report: Report) -> dict[Resource, Member]:
        found = {r: member_named(r, getattr(r.payload, "file_name", b""), report) for r in dict.fromkeys(resources)}
        return {resource: member for resource, member in found.items() if member is not None}

    def _members(self, resources: Iterable[Resource | None]) -> tuple[Member, ...]:
        return tuple(dict.fromkeys(self.files[each] for each in resources if each in self.files))

    def _anims_of(self, hierarchy: Resource) -> list[Resource]:
        """List the clips of a hierarchy and of its ancestors, whether or not one of equal usage overrides them."""
        anims = []
        for link in chain(hierarchy, "parent", self.resources, self.remarks):
            listed = [self.resources.resolve(steps) for steps in getattr(link.payload, "anims", ())]
            if None in listed:
                message = f"{link.name!r} lists clips that are in no archive that was read"
                self.remarks.add(REFERENCE_BROKEN(message, file=str(link.archive.path)))
            anims += [anim for anim in (*listed, *link.children) if anim is not None]
        return [anim for anim in anims if (anim.type, anim.subtype) == (Type.ANIM, SKELETAL_ANIM)]

    def _clips(self) -> list[GameClip]:
        clips: dict[Member, GameClip] = {}
        anims = [resource for resource in self.files if resource.type == Type.ANIM]
        idle = [anim for anim in anims if anim.payload.usage == _IDLE][:1]
        for anim in idle + anims:
            file = self.files[anim]
            clips.setdefault(file, GameClip(anim.name or file.stem, file, anim.payload.usage, bool(anim.payload.loop)))
        names = unique_names(clip.name for clip in clips.values())
        return [replace(clip, name=name) for clip, name in zip(clips.values(), names, strict=True)]

    def _variants(self) -> list[Variant]:
        files = self._files(self._all(Type.BONES_MESH), self.report)
        owners = {part: item for item, parts in self.parts.items() for part in parts}
        twins = {mesh: twin for mesh in files if (twin := _detailed_twin(mesh)) in files}
        default = self._in_effect(self.last, self._first_hierarchy(self.last), Type.BONES_MESH, None)
        distinct: dict[tuple[Member, tuple[Member, ...]], Variant] = {}
        keys = {}
        for mesh in sorted(files, key=lambda mesh: (mesh is not default, _is_low_detail(mesh))):
            variant = self._variant(mesh, files[mesh], twins.get(mesh) or mesh, owners[mesh])
            keys[mesh] = variant.mesh, variant.textures
            distinct.setdefault(keys[mesh], variant)
        names = dict(zip(distinct, unique_names(variant.name for variant in distinct.values()), strict=True))
        twin_names = {keys[low]: names[keys[high]] for low, high in twins.items() if high and keys[low] != keys[high]}
        return [replace(variant, name=names[key], twin_of=twin_names.get(key)) for key, variant in distinct.items()]

    def _variant(self, mesh: Resource, file: Member, dressed_as: Resource, item: Resource) -> Variant:
        """The tree gives the textures of a hierarchy's mesh and of an item's first. Scripts switch to the others."""
        hierarchy = dressed_as.parent if dressed_as.parent in self.anims else None
        is_stated = hierarchy is not None or dressed_as is _first(item, Type.BONES_MESH, None)
        if is_stated and hierarchy is None:
            hierarchy = self._first_hierarchy(item)
            if hierarchy is not None and hierarchy.children_of(Type.BONES_MESH):
                hierarchy = None
        body, face = (self._in_effect(item, hierarchy, Type.TEXTURE_SET, subtype) for subtype in (BODY, FACE))
        is_stated = is_stated and body is not None
        textures = self._members([body] if is_stated else self._likely_textures(dressed_as))
        own_clips = self._members(self.anims.get(hierarchy, []) if hierarchy else [])
        guessed, mouths = bool(textures) and not is_stated, self.files.get(face) if face else None
        return Variant(mesh.name or file.stem, file, textures, guessed, mouths, own_clips=own_clips)

    def _first_hierarchy(self, item: Resource) -> Resource | None:
        """Return the hierarchy that an item starts with, which is that of its chain's last link."""
        last = self.chains[item][-1]
        hierarchies = last.children_of(Type.ANIM_HIERARCHY)
        return next((each for each in hierarchies if last.subtype == MODEL_ITEM or each.index == 0), None)

    def _in_effect(self, item: Resource, hierarchy: Resource | None, type: int, subtype: int | None) -> Resource | None:
        holders = [hierarchy, *self.chains[item]] if hierarchy else self.chains[item]
        return next(filter(None, (_first(holder, type, subtype) for holder in holders)), None)

    def _likely_textures(self, mesh: Resource) -> list[Resource]:
        """Order all body sets: one that a script switches to with the mesh, then by how alike their names are."""

        def likelihood(textures: Resource) -> tuple[bool, float, bool]:
            names = [
                (each.name, getattr(each.payload, "file_name", b"").decode("latin-1")) for each in (mesh, textures)
            ]
            alike = sum(likeness(a, b) for a, b in zip(*names, strict=True))
            return self.scripted.get(mesh) is textures, alike, textures.parent is mesh.parent

        return sorted(self._all(Type.TEXTURE_SET, BODY), key=likelihood, reverse=True)


def likeness(a: str, b: str) -> float:
    """Return the share of pairs of letters that two names have in common, from 0 to 1."""
    pairs_a, pairs_b = (set(pairwise(f" {folded(name)} ")) for name in (a, b))
    return len(pairs_a & pairs_b) / len(pairs_a | pairs_b)


def _first(holder: Resource, type: int, subtype: int | None) -> Resource | None:
    return min(holder.children_of(type, subtype), key=_is_low_detail, default=None)


def _is_low_detail(resource: Resource) -> bool:
    return resource.name.lower().endswith(_LOW_DETAIL)


def _detailed_twin(mesh: Resource) -> Resource | None:
    if mesh.parent is None or not _is_low_detail(mesh):
        return None
    wanted = folded(mesh.name[: -len(_LOW_DETAIL)])
    return next((other for other in mesh.parent.children_of(Type.BONES_MESH) if folded(other.name) == wanted), None)
