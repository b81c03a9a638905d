"""What the functions in static libraries refer to.

LLVM is compiled with a section for each function and each table, so the relocations of a section
are the calls that it makes and the addresses that it takes. Objects are read when first needed.
"""

import mmap
import struct
from typing import NamedTuple

MEMBER_HEADER = 60
SECTION = struct.Struct("<4xI16xQQII16x")  # type, offset, size, link, info
SYMBOL = struct.Struct("<IBxHQ8x")  # name, binding and type, section, value
SHT_SYMTAB, SHT_RELA = 2, 4
STB_LOCAL, STT_SECTION = 0, 3
FIRST_RESERVED_SECTION = 0xFF00


class Symbol(NamedTuple):
    name: str
    owner: "ObjectFile | None"  # None if it is the same symbol in every object


class ObjectFile:
    """A 64-bit little-endian ELF object, in place in its archive."""

    def __init__(self, data, start):
        self.data, self.start = data, start
        table, = struct.unpack_from("<Q", data, start + 40)
        count, = struct.unpack_from("<H", data, start + 60)
        self.sections = list(SECTION.iter_unpack(data[start + table:start + table + 64 * count]))
        self.relocations = {info: index for index, (kind, _, _, _, info) in enumerate(self.sections)
                            if kind == SHT_RELA}
        symbols, strings = next((index, link) for index, (kind, _, _, link, _)
                                in enumerate(self.sections) if kind == SHT_SYMTAB)
        self.entries = list(SYMBOL.iter_unpack(self.contents(symbols)))
        text = self.contents(strings).decode("latin-1")
        self.names = [text[name:text.index("\0", name)] for name, _, _, _ in self.entries]
        self.section_of = {name: section
                           for name, (_, _, section, _) in zip(self.names, self.entries)
                           if name and 0 < section < FIRST_RESERVED_SECTION}
        self.name_of = dict(zip(self.section_of.values(), self.section_of))

    def contents(self, section):
        _, offset, size, _, _ = self.sections[section]
        return self.data[self.start + offset:self.start + offset + size]

    def targets(self, name):
        """The indices of the symbols that the named one refers to."""
        table = self.relocations.get(self.section_of.get(name))
        # Of the six words of a relocation, the fourth is its symbol.
        return set(memoryview(self.contents(table)).cast("I")[3::6]) if table else set()

    def symbol(self, index):
        _, info, section, _ = self.entries[index]
        name = self.name_of.get(section, "") if info & 15 == STT_SECTION else self.names[index]
        return Symbol(name, self if info >> 4 == STB_LOCAL else None)

    def string_of(self, name):
        """The string literal that a function refers to, if that is all that it refers to."""
        targets = self.targets(name)
        if len(targets) != 1:
            return None
        _, _, section, value = self.entries[targets.pop()]
        return self.contents(section)[value:].split(b"\0")[0].decode("latin-1")


def size_of_member(data, start):
    """The header of an archive's member ends with its size in decimal, and two more bytes."""
    return int(data[start - 12:start - 2])


class Archives:
    def __init__(self, paths):
        self.home = {}  # for each global symbol, its archive and the offset of its object
        self.places = []
        self.objects = {}
        for path in paths:
            with open(path, "rb") as file:
                self.read_index(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))

    def read_index(self, data):
        start = 8 + MEMBER_HEADER
        count, = struct.unpack_from(">I", data, start)
        offsets = struct.unpack_from(f">{count}I", data, start + 4)
        names = data[start + 4 + 4 * count:start + size_of_member(data, start)]
        places = {offset: (data, offset + MEMBER_HEADER) for offset in set(offsets)}
        self.places += places.values()
        self.home.update(zip(names.decode("latin-1").split("\0"), map(places.get, offsets)))

    def object_at(self, place):
        if place not in self.objects:
            self.objects[place] = ObjectFile(*place)
        return self.objects[place]

    def objects_with(self, text):
        """Those that hold these bytes anywhere."""
        return [self.object_at((data, start)) for data, start in self.places
                if data.find(text, start, start + size_of_member(data, start)) >= 0]

    def object_of(self, symbol):
        """None for a symbol of another library."""
        place = self.home.get(symbol.name)
        return symbol.owner or (place and self.object_at(place))

    def references(self, symbol):
        owner = self.object_of(symbol)
        return [owner.symbol(index) for index in owner.targets(symbol.name)] if owner else []
