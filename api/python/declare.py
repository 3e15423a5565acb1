"""Turns the C headers into a module for cffi, so that importing needs no header or compiler.

Usage: declare.py OUTPUT VERSION HEADER...
"""

import re
import sys
from pathlib import Path

import cffi

CPLUSPLUS_ONLY = re.compile(r"^#ifdef __cplusplus$.*?^#endif$", re.MULTILINE | re.DOTALL)
ALL_BUT_NUMBERS = re.compile(r"^#(?!define \w+ \d).*?(?=/\*|$)", re.MULTILINE)
TABLE_NAME = re.compile(r'^#define SVX_(\w+)_TABLE "(\w+)"', re.MULTILINE)


def main(output: str, version: str, *headers: str) -> None:
    text = "".join(Path(header).read_text(encoding="utf-8") for header in headers)
    ffi = cffi.FFI()
    ffi.cdef(ALL_BUT_NUMBERS.sub("", CPLUSPLUS_ONLY.sub("", text)))
    ffi.set_source("slabvox._abi", None)
    ffi.emit_python_code(output)
    tables = {macro.lower(): name.encode() for macro, name in TABLE_NAME.findall(text)}
    with Path(output).open("a", encoding="utf-8") as module:
        module.write(f"\nTABLES = {tables!r}\nVERSION = {version!r}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
