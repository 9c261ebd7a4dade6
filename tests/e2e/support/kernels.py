"""Libraries with CUDA's fat binaries, laid out as nvcc 13 writes them, with empty images."""

import re
import struct

KINDS = {"compute": 1, "sm": 2}
FLAGS = {"": 0x11, "a": 0x100011, "f": 0x200011}


def _container(targets):
    body = b"".join(
        struct.pack("<HHIQ12xI8xQ", KINDS[kind], 0x101, 64, 24, int(number), FLAGS[suffix]).ljust(88, b"\0")
        for kind, number, suffix in re.findall(r"(\w+)_(\d+)(\w?)", targets)
    )
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(body)) + body + bytes(8)


def kernels(compiler, *containers, name="libkernels.so"):
    """Each container is given by its targets, as in "sm_90a compute_80"."""
    numbers = ", ".join(map(str, b"".join(map(_container, containers))))
    source = f'__attribute__((section(".nv_fatbin"), aligned(8))) unsigned char code[] = {{ {numbers} }};'
    source += "void __cudaRegisterFatBinary(void *); void start(void) { __cudaRegisterFatBinary(code); }"
    return compiler.library(name, source)
