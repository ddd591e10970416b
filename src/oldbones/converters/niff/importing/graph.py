"""The nodes of a model, from its own file and from others, and which of them are drawn."""

from msgspec import Struct

from oldbones.converters.niff.importing.codes import ALTERNATIVES
from oldbones.converters.niff.importing.file import NODE_LISTS, External, Found, NiffFile, Ref
from oldbones.converters.niff.importing.library import Library
from oldbones.converters.niff.importing.links import Link, links_from, own_links, root_links, whole_chain
from oldbones.diagnostics import limits
from oldbones.diagnostics.codes import CYCLE


class Instance(Struct, eq=False):
    """Nodes of one file that belong together: its own scene, or a subtree that another file links as a child."""

    file: NiffFile
    linked_from: tuple[NiffFile, ...] = ()
    nodes: dict[Ref, int] = {}


class GraphNode(Struct):
    instance: Instance
    ref: Ref
    parent: int = -1
    drawn: bool = False
    material: Found | None = None
    """The Mat of the nearest Obj at or above it that has one."""

    @property
    def file(self) -> NiffFile:
        return self.instance.file


class Graph:
    """It starts with all the model's own nodes, in order. Those of other files are appended as they are needed."""

    def __init__(self, library: Library, model: NiffFile) -> None:
        self.library, self.model = library, model
        self.nodes: list[GraphNode] = []
        self._scenes: dict[NiffFile, Instance] = {}
        self._parents: dict[NiffFile, dict[Ref, Ref | None]] = {}
        self.own = self._scene_of(model)
        for ref in model.refs(*NODE_LISTS.values()):
            self._add(self.own, ref, -1)
        for child, parent in self._parents[model].items():
            self.nodes[self.own.nodes[child]].parent = self.own.nodes[parent] if parent else -1
        self._walk()

    def node(self, near: Instance, ref: Ref) -> int:
        """Return the node that a record of `near` means. One outside its subtree is posed in its file's own scene."""
        return near.nodes[ref] if ref in near.nodes else self.in_own_scene(Found(near.file, ref))

    def external_node(self, origin: NiffFile, external: External, otherwise: str) -> int | None:
        """Return an Obj of another file, posed in its own scene. That file draws nothing."""
        found = self.library.follow(origin, external, "objs", otherwise)
        return self.in_own_scene(found) if found else None

    def _scene_of(self, file: NiffFile) -> Instance:
        if file not in self._scenes:
            self._scenes[file] = Instance(file)
            self._parents[file] = {child: parent for parent, child, _ in own_links(file)}
        return self._scenes[file]

    def in_own_scene(self, found: Found) -> int:
        """Return a node as its own file places it, adding whatever lies above it there."""
        scene, missing = self._scene_of(found.file), list[Ref]()
        parents = self._parents[found.file]
        above: Ref | None = found.ref
        while above and above not in scene.nodes:
            missing.append(above)
            above = parents.get(above)
        for ref in reversed(missing):
            chain = whole_chain(found.file, ref) if ref.kind == "chain_roots" else None
            for member in (ref, *(chain or ())):
                if member not in scene.nodes:
                    parent = parents.get(member)
                    self._add(scene, member, scene.nodes[parent] if parent else -1)
        return scene.nodes[found.ref]

    def _add(self, instance: Instance, ref: Ref, parent: int) -> int:
        limits.NODES.check(len(self.nodes) + 1, file=self.model.source.name)
        instance.nodes[ref] = len(self.nodes)
        self.nodes.append(GraphNode(instance, ref, parent))
        return len(self.nodes) - 1

    def _walk(self) -> None:
        """Go down from the Scene, marking what is drawn and taking in the children that other files hold."""
        pending = [(self.own, -1, link, True) for link in reversed(root_links(self.model))]
        while pending:
            instance, parent, link, drawn = pending.pop()
            if (index := self._child(instance, parent, link, drawn)) is None:
                continue
            node = self.nodes[index]
            node.drawn, node.material = drawn, self.nodes[parent].material if parent >= 0 else None
            if node.ref.kind == "objs":
                obj = node.file[node.ref]
                node.drawn &= obj.obj_state != 0
                if material := node.file.ref("mats", obj.obj_mat_link):
                    node.material = Found(node.file, material)
            links = links_from(node.file, node.ref)
            shown = (None, self._chosen_level(node, links))
            pending += [(node.instance, index, link, node.drawn and link.level in shown) for link in reversed(links)]

    def _child(self, instance: Instance, parent: int, link: Link, drawn: bool) -> int | None:
        if isinstance(link.child, Ref):
            return instance.nodes[link.child] if instance is self.own else self._add(instance, link.child, parent)
        found = self.library.follow(instance.file, link.child, "objs") if drawn else None
        if found is None:
            return None
        route = (*instance.linked_from, instance.file)
        if found.file in route:
            names = " links ".join(file.source.name for file in (*route[route.index(found.file) :], found.file))
            raise instance.file.where.error(CYCLE, f"the files contain one another: {names}", link.path)
        limits.NESTING.check(len(route), file=instance.file.source.name, path=link.path)
        return self._add(Instance(found.file, route), found.ref, parent)

    def _chosen_level(self, node: GraphNode, links: list[Link]) -> int:
        """An Obj with too few levels gives its coarsest."""
        count = sum(link.level is not None for link in links)
        level = min(self.library.options.lod, count - 1)
        if count > 1 and node.drawn:
            message = f"took level of detail {level}, of 0 to {count - 1}; --lod picks another"
            self.library.say(ALTERNATIVES, message, node.file, node.ref.path)
        return level
