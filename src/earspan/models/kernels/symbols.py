"""Checks the external symbols of compiled kernels. LLVM aborts the process if it cannot resolve
one, and code generation adds calls, such as `logf`, that the IR does not declare."""

import ctypes
import struct
import sys

from llvmlite import binding

_ELF64_LITTLE_ENDIAN = b"\x7fELF\x02\x01"
_ELF64_SYMBOL = struct.Struct("<I2xH16x")  # the name's offset, and the section index
_LINKER_SYMBOLS = {"", "_GLOBAL_OFFSET_TABLE_"}


def list_external_symbols(object_code: bytes) -> set[str]:
    """Return the undefined symbols of an ELF object, which LLVM emits on Linux and Windows.

    For macOS's Mach-O format the result is empty.
    """
    if not object_code.startswith(_ELF64_LITTLE_ENDIAN):
        return set()
    object_file = binding.ObjectFileRef.from_data(object_code)
    sections = {section.name(): section.data() for section in object_file.sections()}
    names = sections[b".strtab"]
    symbols = set()
    for offset, section_index in _ELF64_SYMBOL.iter_unpack(sections[b".symtab"]):
        if section_index == 0:
            symbols.add(names[offset : names.index(0, offset)].decode())
    return symbols - _LINKER_SYMBOLS


def check_external_symbols(object_code: bytes) -> None:
    """Raise LookupError if `object_code` needs a symbol that the C runtime does not have."""
    library_names = ["ucrtbase", "ntdll"] if sys.platform == "win32" else [None]
    libraries = [ctypes.CDLL(name) for name in library_names]
    for symbol in sorted(list_external_symbols(object_code)):
        if not any(hasattr(library, symbol) for library in libraries):
            raise LookupError(f"the code needs the symbol {symbol}, which the C runtime lacks")
