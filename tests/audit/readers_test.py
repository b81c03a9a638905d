"""Whatever may read outside its op is classified in readers.txt, in agreement with its object code
and with the table that splitting, stages and the verifier go by."""

import functools
import re
import unittest
from typing import NamedTuple

import calls
import readers
import release
import vetted

NEAR = {"finds-table", "roams"}
# For each class, the signs that it accounts for.
ACCOUNTS_FOR = {
    "around": NEAR,
    "signature": NEAR | {"looks-up"},
    "settled-regions": NEAR | {"looks-up"},
    "regions": NEAR | {"looks-up"},
    "own-table": NEAR | {"looks-up", "searches"},
    "by-rule": NEAR | {"looks-up", "searches"},
    "anything": NEAR | {"looks-up", "searches"},
}
FLANG_DIALECTS = ("cuf.", "fir.", "fircg.", "hlfir.", "mif.")


class Entry(NamedTuple):
    kind: str
    reads: frozenset = frozenset()  # the ops whose regions it reads


def read_entries(lines):
    entries = {}
    for line in lines:
        if line.startswith("["):
            kind = line.strip("[]")
        elif line and not line.startswith("#"):
            subject, _, reads = line.partition(": ")
            owner, *hooks = subject.split()
            assert hooks and kind in ACCOUNTS_FOR and bool(reads) == (kind == "regions"), line
            for hook in hooks:
                assert (owner, hook) not in entries, line
                entries[owner, hook] = Entry(kind, frozenset(reads.split()))
    return entries


def read_list(*releases):
    """For each owner and hook, its entry."""
    return {key: entry for lines in release.lists("readers.txt", *releases)
            for key, entry in read_entries(lines).items()}


def read_table():
    """For each array in the table, the names in it."""
    source = (vetted.ROOT / "core/facts/ops.c").read_text()
    source = re.sub(r"/\*.*?\*/", "", source, flags=re.DOTALL)
    return {array: set(re.findall(r'"(.*?)"', names))
            for array, names in re.findall(r"(\w+)\[\] = \{(.*?)\};", source, re.DOTALL)}


@functools.cache
def signs():
    drivers = ["braid-opt"] + ["braid-fir-opt"] * calls.HAS_FLANG
    passes = [name for driver in drivers for name in vetted.vetted_passes(driver)]
    return readers.Readers(calls.libraries(), passes).signs()


def installed(entries):
    if calls.HAS_FLANG:
        return entries
    flang = (vetted.ROOT / vetted.TABLES["braid-fir-opt"]).read_text()
    return {(owner, hook): entry for (owner, hook), entry in entries.items()
            if not owner.startswith(FLANG_DIALECTS)
            and owner[2:] not in re.findall(r"[\w-]+", flang)}


def faults_against_code(entries):
    faults = [f"{owner} {hook} shows no sign"
              for owner, hook in installed(entries).keys() - signs().keys() if release.IS_REFERENCE]
    for (owner, hook), shown in signs().items():
        entry = entries.get((owner, hook))
        for sign in shown.keys() - (ACCOUNTS_FOR[entry.kind] if entry else set()):
            faults.append(f"{owner} {hook} {sign}, which is not accounted for:\n  {shown[sign]}")
    return sorted(faults)


def faults_against_table(entries, table):
    def owners(kind):
        return {owner for (owner, _), entry in entries.items() if entry.kind == kind}

    read = set().union(*(entry.reads for entry in entries.values()))
    missing = {owner for (owner, _), entry in entries.items()
               if not entry.reads <= table["read_by_users"]} - table["read_bodies"]
    missing |= owners("anything") - table["read_module"]
    stale = ((table["read_bodies"] - owners("regions")) | (table["read_by_users"] - read)
             | (table["read_module"] - owners("anything")))
    return sorted([f"{op} is not in the table" for op in missing]
                  + [f"{op} is in the table for no reason" for op in stale])


class Table(unittest.TestCase):
    def test_the_list_agrees_with_the_table(self):
        self.assertEqual(faults_against_table(read_list("*"), read_table()), [])

    def test_every_name_in_the_table_is_needed(self):
        for array, names in read_table().items():
            for name in names:
                table = read_table() | {array: names - {name}}
                self.assertNotEqual(faults_against_table(read_list("*"), table), [], name)

    def test_a_needless_name_in_the_table_is_noticed(self):
        for array, names in read_table().items():
            table = read_table() | {array: names | {"func.call"}}
            self.assertIn("func.call is in the table for no reason",
                          faults_against_table(read_list("*"), table))


@unittest.skipUnless((calls.LIBDIR / "libMLIRPass.a").exists(), "needs MLIR's static libraries")
class ObjectCode(unittest.TestCase):
    def assert_one_fault(self, entries, pattern):
        known = faults_against_code(read_list())
        faults = [fault for fault in faults_against_code(entries) if fault not in known]
        self.assertEqual(len(faults), 1, faults)
        self.assertRegex(faults[0], pattern)

    def test_the_list_agrees_with_the_code(self):
        faults = faults_against_code(read_list())
        self.assertFalse(faults, "\n" + "\n".join(faults))

    def test_a_missing_entry_is_noticed(self):
        entries = read_list()
        del entries["omp.single", "verify"]
        self.assert_one_fault(entries, r"(?s)omp.single verify looks-up.*lookupNearestSymbolFrom")

    @unittest.skipUnless(release.IS_REFERENCE, "an entry may be needless with this MLIR")
    def test_a_stale_entry_is_noticed(self):
        self.assert_one_fault(read_list() | {("arith.addi", "fold"): Entry("signature")},
                              "arith.addi fold shows no sign")

    def test_a_class_that_is_too_narrow_is_noticed(self):
        self.assert_one_fault(read_list() | {("affine.load", "fold"): Entry("around")},
                              "affine.load fold looks-up")
