"""Records, and the layouts that their annotations compile to on first use."""

import struct
from collections.abc import Iterable, MutableSequence
from functools import cached_property
from itertools import accumulate
from typing import Any, TypeVar

import numpy as np
from msgspec import Struct, structs

from oldbones.binary.codec import Codec, Scope, codec_of
from oldbones.binary.compound import When
from oldbones.binary.cursor import Cursor, Fault, Place
from oldbones.binary.derived import Computed, Constant, Derived
from oldbones.binary.plain import Number, unpack
from oldbones.diagnostics.codes import BAD_VALUE
from oldbones.files import Source


class Record(Struct, kw_only=True, eq=False):
    """A part of a file. Its annotations, after those of its bases, are its layout."""

    misstated: dict[str, tuple[int, int]] = {}
    """Sizes and indices that the file gives wrongly, by name: (stored, right). Each is written back as it was
    stored, until an edit changes the right value."""

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and _same(structs.astuple(self), structs.astuple(other))

    @classmethod
    def declared_fields(cls) -> dict[str, Codec]:
        classes = reversed(cls.__mro__[: cls.__mro__.index(Record)])
        return {name: codec_of(kind) for base in classes for name, kind in base.__annotations__.items()}

    @classmethod
    def make_layout(cls) -> "Layout":
        """An irregular record overrides this, to return a `Layout` with a `read` and a `write` of its own."""
        return Layout(cls)


R = TypeVar("R", bound=Record)


def _same(a: Any, b: Any) -> bool:
    """Compare as `==` does, except that arrays are compared whole and a NaN equals a NaN."""
    if isinstance(a, np.ndarray) or isinstance(b, np.ndarray):
        a, b = np.asarray(a), np.asarray(b)
        if a.dtype.names or b.dtype.names:
            return a.dtype.names == b.dtype.names and all(_same(a[name], b[name]) for name in a.dtype.names)
        return np.array_equal(a, b, equal_nan=a.dtype.kind == b.dtype.kind == "f")
    if isinstance(a, tuple | MutableSequence) and isinstance(b, tuple | MutableSequence):
        return len(a) == len(b) and all(map(_same, a, b))
    return a == b or (isinstance(a, float) and a != a and b != b)


class _Run:
    """Neighbouring numbers, read by one `struct` call."""

    def __init__(self, fields: dict[str, Codec]) -> None:
        self.numbers = {name: _number_in(codec) for name, codec in fields.items()}
        self.constants = [(name, codec) for name, codec in fields.items() if isinstance(codec, Constant)]
        numbers = self.numbers.values()
        self.format = struct.Struct(next(iter(numbers)).order + "".join(n.letter * (n.width or 1) for n in numbers))
        self.offsets = dict(zip(fields, accumulate((n.least_bytes for n in numbers), initial=0), strict=False))
        firsts = accumulate((n.width or 1 for n in numbers), initial=0)
        self.picks = [slice(i, i + n.width) if n.width else i for i, n in zip(firsts, numbers, strict=False)]
        self.only_words = not any(n.width or n.letter == "f" for n in numbers)

    def read(self, cursor: Cursor, scope: Scope) -> None:
        start = cursor.offset
        if self.format.size > cursor.end - start:
            self._fail_at_the_end(cursor, scope)
        if self.only_words:
            values: Iterable[Any] = self.format.unpack_from(cursor.data, start)
            cursor.offset = start + self.format.size
        else:
            values = map(unpack(self.format, cursor).__getitem__, self.picks)
        scope.update(zip(self.numbers, values))  # noqa: B905 (a keyword makes zip three times slower to call)
        for name, constant in self.constants:
            if scope[name] != constant.value:
                scope.field = name
                raise constant.mismatch(scope[name], start + self.offsets[name])

    def _fail_at_the_end(self, cursor: Cursor, scope: Scope) -> None:
        for scope.field, number in self.numbers.items():
            cursor.skip(number.least_bytes)


def _number_in(codec: Codec) -> Number:
    number = codec.word if isinstance(codec, Derived) else codec
    assert isinstance(number, Number)
    return number


class Layout(Codec):
    """The codec of one record class."""

    def __init__(self, record: type[Record]) -> None:
        self.record = record
        self.fields = record.declared_fields()
        self.stored = [name for name in self.fields if name in record.__struct_fields__]
        self.derived = [name for name in self.fields if name not in record.__struct_fields__]
        self.computed = [(name, c.formula) for name, c in self.fields.items() if isinstance(c, Computed)]
        self.least_bytes = sum(codec.least_bytes for codec in self.fields.values())
        self.steps: list[tuple[str, Any]] = []
        """A field's name and codec, or no name and a `_Run`."""
        self.places: dict[str, tuple[int, int]] = {}
        """Each field's step, and its offset in that step."""
        run: dict[str, Codec] = {}
        for name, codec in self.fields.items():
            if isinstance(codec, Number | Derived):
                run[name] = codec
            else:
                self._add_run(run)
                self.places[name], run = (len(self.steps), 0), {}
                self.steps.append((name, codec))
        self._add_run(run)

    def _add_run(self, fields: dict[str, Codec]) -> None:
        if fields:
            run = _Run(fields)
            self.places |= {name: (len(self.steps), offset) for name, offset in run.offsets.items()}
            self.steps.append(("", run))

    @cached_property
    def empty_by_default(self) -> set[str]:
        return {name for name, value in structs.asdict(self.record()).items() if value is None or type(value) is list}

    def read(self, cursor: Cursor, scope: Scope) -> Any:
        scope = Scope(self, scope)
        mark = scope.starts.append
        try:
            for name, step in self.steps:
                mark(cursor.offset)
                scope.field = name
                if not name:
                    step.read(cursor, scope)
                elif not isinstance(step, When) or step.condition(scope):
                    scope[name] = step.read(cursor, scope)
        except Fault as fault:
            fault.offset = cursor.offset if fault.offset is None else fault.offset
            raise fault.under(scope.field) from None
        mark(cursor.offset)
        for name, formula in self.computed:
            if (right := formula(scope)) != scope[name]:
                scope.note(name, scope[name], right)
        values = scope.copy()
        for name in self.derived:
            values.pop(name, None)
        record = self.record(misstated=scope.misstated, **values)
        if cursor.trail is not None:
            starts = {name: scope.start_of(name) for name in self.fields}
            cursor.trail[id(record)] = Place(scope.starts[0], starts, scope)
        return record

    def scope_of(self, record: Any, parent: Scope) -> Scope:
        if not isinstance(record, self.record) or record.__struct_fields__ != self.record.__struct_fields__:
            raise Fault(BAD_VALUE, f"a {self.record.__name__} is needed, not {type(record).__name__}")
        scope = Scope(self, parent)
        scope.update(structs.asdict(record))
        scope.misstated = record.misstated
        return scope

    def write(self, value: Any, scope: Scope) -> bytes:
        """Encode the stored fields, and then, with their sizes known, the derived words."""
        scope, pieces, offset = self.scope_of(value, scope), {}, 0
        try:
            for name, codec in self.fields.items():
                scope.field = name
                if self.places[name][1] == 0:
                    scope.starts.append(offset)
                pieces[name] = _write_field(codec, scope)
                offset += len(pieces[name])
            scope.starts.append(offset)
            for name, codec in self.fields.items():
                if isinstance(codec, Derived):
                    scope.field = name
                    pieces[name] = codec.word.pack(scope.restate(name, codec.right_value(name, scope)))
        except Fault as fault:
            raise fault.under(scope.field) from None
        return b"".join(pieces.values())


def _write_field(codec: Codec, scope: Scope) -> bytes:
    if isinstance(codec, Derived):
        return bytes(codec.least_bytes)
    if isinstance(codec, When) and not codec.condition(scope):
        if scope.get(scope.field) and scope.field in scope.layout.empty_by_default:
            raise Fault(BAD_VALUE, "with this version or type there is no such field, so its content would be lost")
        return b""
    try:
        return codec.write(scope.get(scope.field), scope)
    except (TypeError, ValueError, AttributeError) as error:  # nothing checks what Python code puts in a field
        raise Fault(BAD_VALUE, f"this {type(scope[scope.field]).__name__} cannot be stored here: {error}") from error


def decode(kind: type[R], source: Source, *, editable: bool = False) -> R:
    """Read a whole file. Its arrays are views of the source's bytes, and read-only, unless `editable` is set."""
    try:
        return codec_of(kind).read(Cursor(bytearray(source.data) if editable else source.data), Scope())
    except Fault as fault:
        raise fault.in_file(source.name) from None


def encode(document: Record, file: str = "") -> bytes:
    """Return a document's bytes. `file` is named in the error if a field does not fit."""
    try:
        return codec_of(type(document)).write(document, Scope())
    except Fault as fault:
        raise fault.in_file(file) from None
