"""Reads scans for peers that run in Python, quickly enough not to handicap them."""

import ctypes
import functools
import io
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Fields = dict[str, NDArray[Any]]
Floats = NDArray[np.float64]

TIME_FIELDS = ("time", "t", "timestamp", "timestamps", "stamps", "offset_time", "time_offset")
PLY_TYPES = {
    "char": "i1",
    "uchar": "u1",
    "short": "i2",
    "ushort": "u2",
    "int": "i4",
    "uint": "u4",
    "float": "f4",
    "double": "f8",
}


@functools.cache
def lzf() -> ctypes.CDLL:
    """The library that Cairn itself is built with."""
    return ctypes.CDLL("liblzf.so.1")


def split_header(data: bytes, last_line: bytes) -> tuple[list[list[str]], memoryview]:
    end = data.index(b"\n", data.index(b"\n" + last_line) + 1) + 1
    lines = [line.split() for line in data[:end].decode(errors="replace").splitlines()]
    return [words for words in lines if words], memoryview(data)[end:]


def read_rows(body: memoryview, layout: np.dtype[Any], count: int, text: bool) -> list[NDArray[Any]]:
    if text:
        rows = np.loadtxt(io.BytesIO(body), layout, max_rows=count, ndmin=1)
    else:
        rows = np.frombuffer(body, layout, count)
    return [rows[name] for name in layout.names or ()]


def read_compressed(body: memoryview, types: list[np.dtype[Any]], count: int) -> list[NDArray[Any]]:
    """PCD's `binary_compressed` stores one whole field after another."""
    packed_size, size = (int(number) for number in np.frombuffer(body, "<u4", 2))
    packed = bytes(body[8 : 8 + packed_size])
    data = ctypes.create_string_buffer(size)
    if lzf().lzf_decompress(packed, len(packed), data, size) != size:
        raise ValueError("the compressed data is corrupt")
    starts = np.cumsum([0] + [kind.itemsize * count for kind in types[:-1]])
    return [np.frombuffer(data.raw, kind, count, start) for kind, start in zip(types, starts, strict=True)]


def read_pcd(data: bytes) -> Fields:
    lines, body = split_header(data, b"DATA")
    header = {words[0]: words[1:] for words in lines}
    names = header["FIELDS"]
    types = [
        np.dtype((f"<{kind.lower()}{size}", () if repeats == "1" else (int(repeats),)))
        for kind, size, repeats in zip(
            header["TYPE"], header["SIZE"], header.get("COUNT", ["1"] * len(names)), strict=True
        )
    ]
    count = int(header["POINTS"][0])
    if header["DATA"] == ["binary_compressed"]:
        columns = read_compressed(body, types, count)
    else:
        columns = read_rows(
            body, np.dtype([("", kind) for kind in types]), count, header["DATA"] == ["ascii"]
        )
    return dict(zip(names, columns, strict=True))


def read_ply(data: bytes) -> Fields:
    lines, body = split_header(data, b"end_header")
    encoding = next(words[1] for words in lines if words[0] == "format")
    elements = [index for index, words in enumerate(lines) if words[0] in ("element", "end_header")]
    _, name, count = lines[elements[0]]
    if name != "vertex":
        raise ValueError("the vertices must come first")
    properties = [words for words in lines[elements[0] : elements[1]] if words[0] == "property"]
    order: Literal[">", "<"] = ">" if encoding == "binary_big_endian" else "<"
    layout = np.dtype(
        [("", np.dtype(PLY_TYPES.get(kind, kind)).newbyteorder(order)) for _, kind, _ in properties]
    )
    columns = read_rows(body, layout, int(count), encoding == "ascii")
    return {words[2]: column for words, column in zip(properties, columns, strict=True)}


def read_fields(path: Path) -> Fields:
    data = path.read_bytes()
    name = path.name.lower()
    if name.endswith(".bin"):
        rows = np.frombuffer(data, "<f4").reshape(-1, 5 if name.endswith(".pcd.bin") else 4)
        return dict(zip("xyz", rows.T, strict=False))
    return read_pcd(data) if name.endswith(".pcd") else read_ply(data)


def read_scan(path: Path, elevation_offset: float = 0) -> tuple[Floats, Floats]:
    """The points, each raised by `elevation_offset` degrees, and their times in any unit, or no times."""
    fields = read_fields(path)
    x, y, z = fields["x"], fields["y"], fields["z"]
    if elevation_offset:
        cos, sin = float(np.cos(np.radians(elevation_offset))), float(np.sin(np.radians(elevation_offset)))
        level = np.sqrt(x * x + y * y)
        scale = cos - sin * z / np.maximum(level, 1e-9)
        x, y, z = x * scale, y * scale, cos * z + sin * level
    points = np.empty((len(x), 3))
    points[:, 0], points[:, 1], points[:, 2] = x, y, z
    for name in TIME_FIELDS:
        if name in fields and len(x) > 0 and np.ptp(times := fields[name].astype(np.float64)) > 0:
            return points, times
    return points, np.empty(0)
