"""Small or sparse inputs that stand for huge ones."""

import ctypes
import ctypes.util
import struct
import tarfile

import pytest

MIB = 1 << 20
GIB = 1 << 30
BLOCK = 1 << 17


def zstd_runs(*parts):
    """A frame (RFC 8878). Each part is bytes, or a pair of one byte and how often it repeats."""
    blocks = [b"\x28\xb5\x2f\xfd\x00\x38"]
    for part in parts:
        if isinstance(part, bytes):
            pieces = [part[at : at + BLOCK] for at in range(0, len(part), BLOCK)]
            blocks += [(len(piece) << 3).to_bytes(3, "little") + piece for piece in pieces]
        else:
            byte, count = part
            sizes = [BLOCK] * (count // BLOCK) + [count % BLOCK]
            blocks += [(size << 3 | 2).to_bytes(3, "little") + byte for size in sizes if size]
    return b"".join([*blocks, b"\1\0\0"])


def tar_header(name, size=0, kind=tarfile.REGTYPE):
    entry = tarfile.TarInfo(name)
    entry.size, entry.type = size, kind
    return entry.tobuf(tarfile.GNU_FORMAT)


def write_sparse(path, start, hole=0, end=b""):
    with path.open("wb") as file:
        file.write(start)
        file.truncate(len(start) + hole)
        file.seek(len(start) + hole)
        file.write(end)
    return path


def sealed(data):
    """As `pack_sealed` does, for fewer than 128 bytes."""
    checksum = ctypes.CDLL(ctypes.util.find_library("xxhash") or pytest.skip("no libxxhash")).XXH3_64bits
    checksum.restype = ctypes.c_uint64
    return struct.pack("<QB", checksum(data, ctypes.c_size_t(len(data))), len(data)) + data


def zip_row(size=0):
    """A row of a zip's directory."""
    return struct.pack("<4s20xIH16x", b"PK\1\2", size, 1) + b"a"


def zip_end(directory_size):
    """Follows one byte and a directory of that size."""
    return struct.pack("<4s8xII2x", b"PK\5\6", directory_size, 1)


def elf(symbols=(), strings=b"\0", *, needed=0, tag=1, count=None, hole=0):
    """An x86-64 library, to be followed by `hole` zeros. A symbol is a name's offset and a section.

    With another `tag`, the `needed` entries are of that kind and name the first string.
    """
    symbols_at = 176 + 16 * (needed + 5)
    table = bytes(24) + b"".join(struct.pack("<IBxHQ8x", name, 0x12, part, 1) for name, part in symbols)
    strings_at = symbols_at + len(table)
    hash_at = strings_at + len(strings)
    hashes = struct.pack("<II", 0, count or len(symbols) + 1)
    entries = [(6, symbols_at), (5, strings_at), (10, len(strings)), (4, hash_at)]
    dynamic = b"".join(
        struct.pack("<QQ", *entry) for entry in [(tag, tag != 1)] * needed + entries + [(0, 0)]
    )
    header = struct.pack("<7s9xHHI8xQ12xHHH6x", b"\x7fELF\2\1\1", 3, 62, 1, 64, 64, 56, 2)
    segments = [(1, 0, hash_at + len(hashes) + hole), (2, 176, len(dynamic))]
    header += b"".join(struct.pack("<I4xQQ8xQ16x", kind, at, at, size) for kind, at, size in segments)
    return header + dynamic + table + strings + hashes


def macho(commands_size):
    return struct.pack("<8I", 0xFEEDFACF, 0x01000007, 3, 6, 1, commands_size, 0, 0)


def pe(sections):
    return struct.pack("<2s58xI4sHH14xH", b"MZ", 64, b"PE\0\0", 0x8664, sections, 0x2000)
