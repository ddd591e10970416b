"""Round trips, and edits of a dump by path."""

import json

import pytest

import oldbones
from oldbones.files import Source

from support import literal_niff, literal_tlj

SAMPLES = {name: Source(name, data) for name, data in (literal_tlj.SAMPLES | literal_niff.SAMPLES).items()}


def exactly(name, data):
    """Read a file, having checked that both round trips give its bytes."""
    source = Source(name, data)
    document = oldbones.read(source)
    assert oldbones.write(document) == data
    assert oldbones.build(oldbones.dump(source)) == data
    return document


def refusal(function, *arguments):
    with pytest.raises(oldbones.InputError) as caught:
        function(*arguments)
    return caught.value.diagnostic


def tree_of(source):
    return json.loads(oldbones.dump(source))


def built(tree):
    return oldbones.build(Source("edit.json", json.dumps(tree).encode()))


def holder(tree, path):
    """Return the list or object in which a path ends, and the last key."""
    for key in path.split("/")[1:]:
        parent, key = tree, int(key) if isinstance(tree, list) else key
        tree = tree[key] if isinstance(tree, list) else tree.get(key)
    return parent, key


def at(tree, path):
    parent, key = holder(tree, path)
    return parent[key]


def leaves(tree, path=""):
    """Yield the path and value of every number and string."""
    if isinstance(tree, dict | list):
        for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree):
            yield from leaves(value, f"{path}/{key}")
    else:
        yield path, tree
