"""Small NIFFs for testing the importer, built record by record."""

import numpy as np

import oldbones
from oldbones.files import Source
from oldbones.formats.niff import animation, appearance, geometry, graph
from oldbones.formats.niff.container import Niff, write_niff
from oldbones.formats.niff.words import NONE, OBJ_LIST
from oldbones.scene.posing import joint_to_world

CORNERS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]], float)
HOLD, LINEAR, HERMITE = 0, 2, 3
WHITE = [[1, 1, 1, 1]]


def keys(*rows, mode=LINEAR):
    """A channel curve. Each row is (frame, value), and then perhaps a slope and a mode."""
    table = np.zeros(len(rows), animation.curve_key(np.size(rows[0][1])))
    for key, row in zip(table, rows, strict=True):
        key["key"], key["value"], key["slope"], key["interpolation"] = (*row, *(0, mode)[len(row) - 2 :])
    return table


def channels(rate=1, order=animation.XYZ, follow=None, **curves):
    """`follow` gives each constraint's target: an Obj, or a (kind, index) pair."""
    block = animation.AnimBlock(**curves)
    block.channels = sum(1 << animation.CURVES.index(name) for name in curves)
    target = list(block.target)
    for name, node in (follow or {}).items():
        slot = animation.CONSTRAINTS.index(name)
        block.channels |= 0x100 << slot
        target[2 * slot : 2 * slot + 2] = node if isinstance(node, tuple) else (OBJ_LIST, node)
    block.target = tuple(target)
    return animation.AnimGroup(frame_rate=rate, rot_order=order, block=block)


def anims(translate=(0, 0, 0), rotate=(0, 0, 0), scale=(1, 1, 1), frames=None, mode=1, **fields):
    """A static group; with several rows a FULL one; with `frames` a KEY one."""
    count = len(frames) if frames else max(len(np.atleast_2d(values)) for values in (translate, rotate, scale))
    rows = np.zeros(count, animation.KEY_ANIM if frames else animation.ANIM)
    rows["translate"], rows["rotate"], rows["scale"] = translate, rotate, scale
    if frames:
        rows["key"], rows["next_key"], rows["interpolation"] = frames, [*frames[1:], NONE], mode
    kind = animation.KEY if frames else animation.FULL if count > 1 else animation.STATIC
    return animation.AnimGroup(anim_type=kind, anims=rows, **fields)


class Maker:
    def __init__(self, version=0x02010200):
        self.niff = Niff(version)

    def add(self, kind, record):
        getattr(self.niff, kind).append(record)
        return len(getattr(self.niff, kind)) - 1

    def name(self, text):
        return self.add("names", graph.Name(text if isinstance(text, bytes) else text.encode()))

    def external(self, file, name):
        return tuple(self.add("external_names", graph.ExternalName(text.encode())) for text in (file, name))

    def motion(self, group):
        return NONE if group is None else self.add("anim_groups", group)

    def obj(self, name="obj", parent=None, motion=None, shape=None, linked=True, **fields):
        if shape is not None:
            fields = {"obj_type": graph.OBJ_3D, "obj_shape_link": shape} | fields
        index = self.add("objs", graph.Obj(self.name(name), obj_anim_link=self.motion(motion), **fields))
        if linked:
            links = self.niff.scene.scene_obj_link_index if parent is None else self.niff.objs[parent].obj_child_link
            links.append(index)
        return index

    def groups(self, positions=CORNERS, normals=((0, 0, 1),), faces=((0, 0, 1),), colours=WHITE, tri=WHITE, st=()):
        """Add one group of each kind. They all have the index that is returned."""
        self.add("vtx_groups", geometry.VtxGroup(values=np.array(positions, float).reshape(-1, 3)))
        self.add("vtx_nv_groups", geometry.VtxNvGroup(np.reshape(normals, (-1, 3))))
        self.add("tri_nv_groups", geometry.TriNvGroup(np.reshape(faces, (-1, 3))))
        self.add("vtx_color_groups", geometry.VtxColorGroup(np.reshape(colours, (-1, 4))))
        self.add("tri_color_groups", geometry.TriColorGroup(np.reshape(tri, (-1, 4))))
        return self.add("st_groups", geometry.StGroup(np.reshape(st, (-1, 2))))

    def shape(self, mat=NONE, triangles=((0, 1, 2),), shape_type=0x15, **values):
        group = self.groups(**values)
        tris = triangle_rows(geometry.TRI, triangles)
        references = {name: geometry.Reference(group_indices=[group]) for name in geometry.REFERENCES}
        link = self.add("tri_groups", geometry.TriGroup(tris=tris, **references))
        return self.add("shapes", graph.Shape(self.name("shape"), shape_type, link, mat))

    def skin(self, record, mat=NONE):
        link = self.add("envelopes" if isinstance(record, geometry.Envelope) else "cluster_shapes", record)
        return self.add("shapes", graph.Shape(NONE, 0x15, link, mat, block=graph.ShapeBlock(record.TAG)))

    def cluster(self, driver=None, external=(NONE, NONE), **values):
        node = (NONE, NONE) if driver is None else (OBJ_LIST, driver)
        return geometry.Cluster(NONE, *node, *external, *[self.groups(**values)] * 6)

    def weighted(self, drivers, weights, copies):
        """`copies` holds, for each driver, the keywords of its groups."""
        groups = [self.groups(**values) for values in copies]
        shares = [self.add("weight_groups", geometry.WeightGroup(weight=np.array(row, float))) for row in weights]
        kinds = [OBJ_LIST] * len(drivers)
        return geometry.WeightedPart(NONE, groups[0], kinds, list(drivers), [], [], shares, *[groups] * 5)

    def mat(self, name="mat", **fields):
        return self.add("mats", appearance.Mat(self.name(name), **fields))

    def tex(self, rows, name="tex", **fields):
        """`rows` are (height, width, channels) bytes, the bottom row first."""
        rows = np.array(rows, np.uint8)
        height, width = rows.shape[:2]
        image = self.add("tex_imgs", appearance.TexImg(rows.tobytes()))
        usual = {"img_width": width, "img_height": height, "tile_width": width, "tile_height": height}
        return self.add("texs", appearance.Tex(self.name(name), **usual | {"img_index": image} | fields))

    def chain(self, goal, first=None, second=None, root=None, joint_type=0, effector_type=1, lengths=(3, 4), **fields):
        """Add an IK chain under the Scene, whose nodes are named root, thigh, shin and foot."""
        foot = self.add("effectors", graph.Effector(self.name("foot"), effector_type, self.motion(goal)))
        shin = graph.Joint(self.name("shin"), 0x10001, lengths[1], effector_index=foot, anim_index=self.motion(second))
        thigh = graph.Joint(self.name("thigh"), joint_type, lengths[0], anim_index=self.motion(first), **fields)
        thigh.joint_index = self.add("joints", shin)
        record = graph.ChainRoot(self.name("root"), 0, self.motion(root), self.add("joints", thigh))
        self.niff.scene.block.scene_chain_root_link_index.append(self.add("chain_roots", record))

    def source(self, name="model.niff"):
        return Source(name, b"".join(write_niff(self.niff)))

    def save(self, path):
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(self.source().data)
        return path

    def load(self, **options):
        return oldbones.load(self.source(), **options)


def triangle_rows(dtype, triangles):
    tris = np.zeros(len(triangles), dtype)
    tris["corners"]["vtx_index"] = tris["corners"]["st_index"] = triangles
    return tris


def cluster_shape(clusters, corner_clusters, triangles=((0, 1, 2),)):
    tris = triangle_rows(geometry.CLUSTER_TRI, triangles)
    tris["kind_of_cluster_for_tri"] = tris["corners"]["kind_of_cluster"] = geometry.Cluster.TAG
    tris["corners"]["cluster_index"] = corner_clusters
    tris["cluster_index_for_tri"] = tris["corners"]["cluster_index"][:, 0]
    return geometry.ClusterShape(clusters=clusters, tris=tris)


def envelope(kind=geometry.WeightedPart, **parts):
    """One triangle, all in the first part of a kind."""
    tris = triangle_rows(geometry.ENVELOPE_TRI, [(0, 1, 2)])
    tris["kind_of_envelope_for_tri"] = tris["corners"]["kind_of_envelope_part"] = kind.TAG
    tris["corners"]["weight_index"] = (0, 1, 2) if kind is geometry.WeightedPart else NONE
    return geometry.Envelope(tris=tris, **parts)


def world(scene, name, frame=0, clip=0):
    """A node's 4 × 4 world matrix, at a frame of 1/60 s."""
    index = [node.name for node in scene.nodes].index(name)
    return joint_to_world(scene, scene.clip(clip) if scene.clips else None, frame / 60)[index]


def corners(scene, frame=0, clip=0):
    return scene.pose(clip if scene.clips else None, frame / 60)[scene.triangles]


def said(scene, code):
    return [found for found in scene.report.diagnostics if found.code == code]


def close(found, wanted, tolerance=1e-5):
    np.testing.assert_allclose(found, np.broadcast_to(wanted, np.shape(found)), rtol=0, atol=tolerance)
