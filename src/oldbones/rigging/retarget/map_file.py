"""The joint mapping as text that a person can edit: one `model's joint = original's joint` to a line."""

import numpy as np

from oldbones.diagnostics import InputError
from oldbones.files import Source, unique_names
from oldbones.rigging.retarget.anatomy import Anatomy
from oldbones.rigging.retarget.codes import BAD_MAP
from oldbones.rigging.retarget.fit import FOLD
from oldbones.scene import Scene
from oldbones.scene.arrays import Integers
from oldbones.scene.names import node_names

_FOLD_MARK = "-"
_DEEPEST_INDENT = 12
_HEADER = """\
# Which of the original's joints (right) drives each of the model's (left).
# A joint with "-", or without a line, goes with its parent. Edit this file and run the same command again.
"""


def joint_names(scene: Scene) -> list[str]:
    """Return the names that the GLB export gives, less the two characters that mean something in a map."""
    names = (name.replace("#", "_").replace("=", "_") for name in node_names(scene))
    return unique_names(("_" if name == _FOLD_MARK else name for name in names), same=str)


def write_map(model: Anatomy, original: Anatomy, targets: Integers) -> str:
    ours, theirs = joint_names(model.skeleton.body.scene), [*joint_names(original.skeleton.body.scene), _FOLD_MARK]
    described = original.roles()
    lines = [
        _with_remark(f"{indent}{ours[joint]} = {theirs[targets[joint]]}", described.get(targets[joint]))
        for joint, indent in _indents(model).items()
    ]
    lines += ["", "# The original's joints:"]
    lines += [_with_remark(f"# {indent}{theirs[j]}", described.get(j)) for j, indent in _indents(original).items()]
    return "\n".join([_HEADER, *lines, ""])


def _indents(anatomy: Anatomy) -> dict[int, str]:
    indents: dict[int, str] = {}
    for joint in anatomy.skeleton.joints:
        parent = int(anatomy.skeleton.parents[joint])
        indents[joint] = (indents[parent] + " ")[:_DEEPEST_INDENT] if parent >= 0 else ""
    return indents


def _with_remark(line: str, remark: str | None) -> str:
    return f"{line:56} # {remark}" if remark else line


def read_map(source: Source, model: Anatomy, original: Anatomy) -> Integers:
    try:
        text = source.data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(BAD_MAP("save it as UTF-8 text", file=source.name, offset=error.start)) from error
    ours, theirs = _Names(model.skeleton.body.scene, "model"), _Names(original.skeleton.body.scene, "original")
    targets, lines = np.full(len(model.skeleton.parents), FOLD), dict[int, int]()
    for number, line in enumerate(text.splitlines(), 1):
        left, equals, right = (part.strip() for part in line.partition("#")[0].partition("="))
        try:
            if not (left and right) and (left or equals):
                raise LookupError(f"expected `model's joint = original's joint`, with {_FOLD_MARK} for none")
            if left:
                joint = ours.find(left)
                if lines.setdefault(joint, number) != number:
                    raise LookupError(f"{left!r} is on line {lines[joint]} already")
                targets[joint] = FOLD if right == _FOLD_MARK else theirs.find(right)
        except LookupError as error:
            raise InputError(BAD_MAP(f"line {number}: {error}", file=source.name)) from None
    if (targets == FOLD).all():
        raise InputError(BAD_MAP("it maps no joint; delete it to have a new one written", file=source.name))
    return _on_skeleton(targets, model, original)


def _on_skeleton(targets: Integers, model: Anatomy, original: Anatomy) -> Integers:
    """Pass the target of a joint that moves nothing to the first below it that does. The root always gets one."""
    skeleton, parents = model.skeleton, model.skeleton.body.scene.parents
    result, known = np.full_like(targets, FOLD), set(skeleton.joints)
    for joint in skeleton.joints:
        node = joint
        while targets[node] == FOLD and parents[node] >= 0 and parents[node] not in known:
            node = parents[node]
        result[joint] = targets[node]
    if result[skeleton.joints[0]] == FOLD:
        result[skeleton.joints[0]] = original.spine.joints[0]
    return result


class _Names:
    def __init__(self, scene: Scene, whose: str) -> None:
        self.whose, self.names = whose, joint_names(scene)
        spellings = [(node.name, index) for index, node in enumerate(scene.nodes)][::-1]
        spellings += [(name, index) for index, name in enumerate(self.names)]
        self.exact, self.caseless = dict(spellings), {name.casefold(): index for name, index in spellings}

    def find(self, name: str) -> int:
        """Take a name as it is written here or as the model's file has it; failing that, in any letter case."""
        if (found := self.exact.get(name, self.caseless.get(name.casefold()))) is not None:
            return found
        from difflib import get_close_matches

        hint = "".join(f"; did you mean {close!r}?" for close in get_close_matches(name[:80], self.names, 1))
        raise LookupError(f"the {self.whose} has no joint {name[:80]!r}{hint}")
