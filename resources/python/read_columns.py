"""Reads ROOT or Parquet files for Lutra, which runs this as a child process with the format as its argument.

Requests and answers pass through the socket on standard input, each after its length in four bytes. A request is JSON,
and so is its answer, but an answer to "read" is a series: see `read`. Any answer may be {"error": CAUSE}.
"""

import sys

# A file in the user's folder must not stand in for a library.
if "" in sys.path:
    sys.path.remove("")

import io
import json
import math
import socket
import struct
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO, NamedTuple

import awkward as ak
import numpy as np

IS_ROOT = sys.argv[1] == "ROOT"
if IS_ROOT:
    import uproot
else:
    import pyarrow.parquet

JAGGED = -1
VALUES_AT_ONCE = 1 << 22


class Refusal(Exception):
    """Its text is for the user."""


class Column(NamedTuple):
    """Numbers or text. `source` is what the library reads it by, and `fields` leads to it within that."""

    name: str
    source: Any
    fields: tuple[str, ...]
    shape: tuple[int, ...]
    element: str


def columns_in(kind: Any, column: Column) -> Iterator[Column]:
    """The columns within values of an awkward type. What is neither numbers nor text is left out."""
    if kind.parameter("__array__") in ("string", "bytestring"):
        if not column.shape:
            yield column._replace(element="text")
    elif isinstance(kind, ak.types.OptionType):
        yield from columns_in(kind.content, column)
    elif isinstance(kind, (ak.types.RegularType, ak.types.ListType)):
        extent = kind.size if isinstance(kind, ak.types.RegularType) else JAGGED
        yield from columns_in(kind.content, column._replace(shape=(*column.shape, extent)))
    elif isinstance(kind, ak.types.RecordType):
        for index, content in enumerate(kind.contents):
            field = str(index) if kind.is_tuple else kind.fields[index]
            inner = column._replace(name=f"{column.name}.{field}", fields=(*column.fields, field))
            yield from columns_in(content, inner)
    elif isinstance(kind, ak.types.NumpyType) and np.dtype(kind.primitive).kind in "biuf":
        yield column._replace(element=kind.primitive)


def columns_of_record(record: Any) -> list[Column]:
    members = zip(record.fields, record.contents, strict=True)
    return [column for name, kind in members for column in columns_in(kind, Column(name, name, (name,), (), ""))]


def ranges_between(borders: Iterable[int], least: int, rows: int) -> Iterator[tuple[int, int]]:
    """Runs of at least `least` rows that end at borders, so that nothing is unpacked twice."""
    start = 0
    for border in [*borders, rows]:
        stop = min(int(border), rows)
        if stop > start and (stop - start >= least or stop == rows):
            yield start, stop
            start = stop


class Tree:
    def __init__(self, tree: Any) -> None:
        self.rows = int(tree.num_entries)
        self.columns: list[Column] = []
        for branch in tree.itervalues(recursive=True):
            try:
                if not branch.branches:
                    kind = branch.interpretation.awkward_form(branch.file).type
                    self.columns += columns_in(kind, Column(branch.name, branch, (), (), ""))
            except Exception:
                # A branch of objects that uproot cannot read must not hide the others.
                continue

    def batches(self, columns: list[Column], size: int, rows: int) -> Iterator[list[Any]]:
        borders = max((column.source.entry_offsets for column in columns), key=len)
        for start, stop in ranges_between(borders, size, rows):
            yield [column.source.array(entry_start=start, entry_stop=stop) for column in columns]


class NTuple:
    def __init__(self, ntuple: Any) -> None:
        self.ntuple = ntuple
        self.rows = int(ntuple.num_entries)
        self.columns = columns_of_record(ntuple.to_akform()[0].type)

    def batches(self, columns: list[Column], size: int, rows: int) -> Iterator[list[Any]]:
        fields = {field.name: field for field in self.ntuple.fields}
        borders = (cluster.num_first_entry for cluster in self.ntuple.cluster_summaries)
        for start, stop in ranges_between(borders, size, rows):
            names = {column.source for column in columns}
            batch = {name: fields[name].array(entry_start=start, entry_stop=stop) for name in names}
            yield [ak.Array({column.source: batch[column.source]}) for column in columns]


class ParquetTable:
    def __init__(self, file: BinaryIO) -> None:
        self.file = pyarrow.parquet.ParquetFile(file, pre_buffer=False, buffer_size=1 << 20)
        self.rows = int(self.file.metadata.num_rows)
        self.columns: list[Column] = []
        for field in self.file.schema_arrow:
            try:
                kind = ak.from_arrow_schema(pyarrow.schema([field])).type
                self.columns += columns_of_record(kind)
            except Exception:
                # A column of a type that awkward lacks must not hide the others.
                continue

    def batches(self, columns: list[Column], size: int, rows: int) -> Iterator[list[Any]]:
        names = sorted({column.source for column in columns})
        for batch in self.file.iter_batches(min(size, rows), columns=names):
            yield [ak.Array({column.source: ak.from_arrow(batch.column(column.source))}) for column in columns]


Table = Tree | NTuple | ParquetTable


def trees_in(file: BinaryIO) -> list[dict[str, Any]]:
    folder = uproot.open(file, array_cache=None)
    kinds = folder.classnames(cycle=False)
    names = [name for name, kind in kinds.items() if kind in ("TTree", "TNtuple", "TNtupleD", "ROOT::RNTuple")]
    return [{"name": name, "rows": int(folder.key(name).get().num_entries)} for name in names]


def table_in(file: BinaryIO, name: str) -> Table:
    if not IS_ROOT:
        return ParquetTable(file)
    key = uproot.open(file, array_cache=None).key(name)
    return NTuple(key.get()) if key.classname() == "ROOT::RNTuple" else Tree(key.get())


def pieces(table: Table, columns: list[Column], size: int, rows: int) -> Iterator[list[Any]]:
    """The values of each column, for at most `size` rows at a time."""
    for batch in table.batches(columns, size, rows):
        values = [
            array[column.fields] if column.fields else array for column, array in zip(columns, batch, strict=True)
        ]
        for start in range(0, len(values[0]), size):
            yield [array[start : start + size] for array in values]


def peek(table: Table, column: Column, rows: int) -> list[str]:
    def text_of(value: Any) -> str:
        if isinstance(value, list):
            return "[" + ", ".join(map(text_of, value[:8])) + (", ...]" if len(value) > 8 else "]")
        return f"{value:.7g}" if isinstance(value, float) else str(value)

    try:
        return [text_of(value) for value in next(pieces(table, [column], rows, rows))[0].to_list()]
    except Exception:
        # Reading the column gives the cause.
        return []


def any_in_row(flags: Any) -> Any:
    while flags.ndim > 1:
        flags = ak.any(flags, axis=-1)
    return ak.to_numpy(flags)


class Shaper:
    """Gives the values of a column one shape, and counts the rows that it cuts and pads."""

    def __init__(self, column: Column, first: int, shape: list[int]) -> None:
        self.column = column
        self.first = first
        self.shape = shape
        self.is_asked = [extent != JAGGED for extent in shape]
        self.rows = self.cut = self.padded = 0

    def refuse(self, flags: Any, cause: str) -> None:
        if flags.any():
            raise Refusal(f"row {self.rows + int(flags.argmax())} (from 0), column '{self.column.name}': {cause}")

    def without_options(self, values: Any) -> Any:
        if "?" not in str(values.type) and "option[" not in str(values.type):
            return values
        for axis in range(len(self.shape) + 1):
            self.refuse(any_in_row(ak.is_none(values, axis)), "a value is missing; correct or remove it")
        if self.column.element == "text":
            return values
        extents = "".join("var * " if extent == JAGGED else f"{extent} * " for extent in self.column.shape)
        return ak.enforce_type(values, extents + self.column.element)

    def words(self, values: Any) -> list[str]:
        words = self.without_options(values).to_list()
        self.rows += len(words)
        return [word if isinstance(word, str) else word.decode(errors="replace") for word in words]

    def numbers(self, values: Any) -> Any:
        values = self.without_options(values)
        if self.first > 0:
            values = values[:, self.first :]
        cut = padded = np.zeros(len(values), bool)
        if self.column.element == "bool":
            values = ak.values_astype(values, np.uint8)
        for axis, stored in enumerate(self.column.shape):
            if stored == self.shape[axis] != JAGGED:
                continue
            lengths = ak.num(values, axis + 1)
            if self.shape[axis] == JAGGED:
                self.shape[axis] = max(int(ak.max(lengths[:1], axis=None, initial=1, mask_identity=False)), 1)
            if not self.is_asked[axis]:
                cause = f"its lists differ in length; give one, as in {self.column.name}[:{self.shape[axis]}]"
                self.refuse(any_in_row(lengths != self.shape[axis]), cause)
            cut = cut | any_in_row(lengths > self.shape[axis])
            padded = padded | any_in_row(lengths < self.shape[axis])
        self.rows += len(values)
        self.cut += int(cut.sum())
        self.padded += int(padded.sum())
        return dense(values, self.shape).reshape(len(values), -1)


def dense(values: Any, shape: list[int]) -> Any:
    """Nested lists as a NumPy array, cut or padded with zeros to `shape` behind the first axis."""
    if not shape:
        return ak.to_numpy(values)
    values = values[:, : shape[0]]
    inner = dense(ak.flatten(values), shape[1:])
    result = np.zeros((len(values), *shape), inner.dtype)
    result[np.arange(shape[0]) < ak.to_numpy(ak.num(values))[:, None]] = inner
    return result


def narrowed(numbers: Any) -> Any:
    """Whole numbers beside single precision come out as doubles, which they seldom need."""
    if numbers.dtype.kind != "f":
        return numbers
    singles = numbers.astype(np.float32, copy=False)
    return singles if np.array_equal(singles, numbers) else numbers


def read(table: Table, groups: list[list[dict[str, Any]]]) -> Iterator[Any]:
    """Lays groups of columns side by side. Within a group, the values of its columns take turns.

    It answers with {"words": [...]}, or with {"numbers": true} and then a .npy file, for each piece of the rows, and
    ends with the shape of each column and the number of rows that were cut and padded.
    """
    shapers = [
        [Shaper(table.columns[part["column"]], part["first"], part["shape"]) for part in group] for group in groups
    ]
    each = [shaper for group in shapers for shaper in group]
    size = max(VALUES_AT_ONCE // sum(abs(math.prod(shaper.shape)) for shaper in each), 1)
    for piece in pieces(table, [shaper.column for shaper in each], size, table.rows):
        if each[0].column.element == "text":
            yield {"words": each[0].words(piece[0])}
            continue
        values = iter(piece)
        blocks = [np.stack([shaper.numbers(next(values)) for shaper in group], axis=-1) for group in shapers]
        file = io.BytesIO()
        np.save(file, narrowed(np.concatenate([block.reshape(len(block), -1) for block in blocks], axis=1)))
        yield {"numbers": True}
        yield file.getvalue()
    yield {"columns": [{"shape": shaper.shape, "cut": shaper.cut, "padded": shaper.padded} for shaper in each]}


def answers(request: dict[str, Any], path: bytes) -> Iterator[Any]:
    # The libraries get an open file, since they would take some names for URLs.
    with open(path, "rb") as file:  # noqa: PTH123
        if request["verb"] == "trees":
            yield {"trees": trees_in(file)}
            return
        table = table_in(file, request["tree"])
        if request["verb"] == "describe":
            columns = [{"name": each.name, "shape": each.shape, "element": each.element} for each in table.columns]
            yield {"rows": table.rows, "columns": columns}
        elif request["verb"] == "peek":
            rows = min(request["rows"], table.rows)
            yield {"cells": [peek(table, table.columns[index], rows) for index in request["columns"]]}
        else:
            yield from read(table, request["groups"])


def serve(stream: io.BufferedRWPair) -> None:
    def receive() -> bytes:
        return stream.read(struct.unpack("=I", stream.read(4))[0])

    def send(answer: Any) -> None:
        # Names that are not UTF-8 hold lone surrogates.
        data = answer if isinstance(answer, bytes) else json.dumps(answer, ensure_ascii=False).encode(errors="replace")
        stream.write(struct.pack("=I", len(data)))
        stream.write(data)
        stream.flush()

    send({})
    while stream.peek(1):
        request, path = json.loads(receive()), receive()
        try:
            for answer in answers(request, path):
                send(answer)
        except Refusal as refusal:
            send({"error": str(refusal)})
        except Exception as error:
            cause = " ".join(str(error).split())[:200] or type(error).__name__
            send({"error": f"it may be damaged or cut short, for {'uproot' if IS_ROOT else 'pyarrow'} says: {cause}"})


if __name__ == "__main__":
    serve(socket.socket(fileno=0).makefile("rwb"))
