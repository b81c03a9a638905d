"""What libbraid.so exports, and where it stands among the libraries of a program."""

import os
import re
import subprocess
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
PROGRAMS = Path(os.environ["BRAID_TEST_PLUGINS"])
LIBRARY = PROGRAMS.parent / "lib" / "libbraid.so"
FOLDERS = [ROOT / part / "include"
           for part in ("support", "sched", "core", "gpu", "host", "driver", "prof")]


def output_of(*command, stdin=""):
    return subprocess.run([str(word) for word in command], input=stdin, text=True, check=True,
                          stdout=subprocess.PIPE).stdout


def exported():
    lines = output_of("nm", "--dynamic", "--defined-only", "--format=posix", LIBRARY).splitlines()
    return {line.split()[0] for line in lines}


def declared():
    """The functions and constants that the public headers declare, and the library defines."""
    # Those headers belong to other libraries.
    headers = [header for folder in FOLDERS for header in sorted(folder.glob("braid/*.h"))
               if header.name not in ("gpu_runtime.h", "uniquer.h")]
    text = output_of(os.environ["BRAID_TEST_CC"], "-E", "-P", "-xc", "-",
                     *(f"-I{folder}" for folder in FOLDERS),
                     f"-I{os.environ['BRAID_TEST_LLVM_HEADERS']}",
                     stdin="".join(f'#include "{header}"\n' for header in headers))
    inline = re.findall(r"\bstatic\b[^;{}]*?\b(braid_\w+)\s*\(", text)
    of_plugins = {"braid_plugin_register", "braid_policy_plugin", "braid_built_for_0_2"}
    return set(re.findall(r"\b(braid_\w+)\s*[(;]", text)) - {*inline, *of_plugins}


class LibraryTest(unittest.TestCase):
    def test_its_own_names_are_those_of_the_public_headers(self):
        self.assertEqual({name for name in exported() if name.startswith("braid_")}, declared())

    def test_the_rest_is_from_mlir(self):
        names = exported()
        self.assertIn("mlirContextCreate", names)
        allowed = re.compile("braid_[a-z]|mlir|_ZN4mlir26DialectResourceBlobManager"
                             "|_ZN4mlir(9Operation|6Region|13OpPassManager|11PassManager)D1Ev"
                             "|_ZN4mlir4LLVM14LLVMStructType7setBody")
        self.assertEqual([name for name in names if not allowed.match(name)], [])

    def test_it_leaves_a_hosts_uniquer_alone(self):
        self.assertEqual([name for name in exported() if "StorageUniquer" in name], [])

    def test_it_is_loaded_before_mlir_even_if_linked_after(self):
        needed = re.findall(r"\[lib(braid|MLIR)\.so",
                            output_of("readelf", "--dynamic", PROGRAMS / "hooked-opt"))
        self.assertEqual(needed[0], "braid")

    def test_a_run_is_refused_if_mlir_is_loaded_first(self):
        mlir = re.search(r"/\S*libMLIR\.so\S*", output_of("ldd", PROGRAMS / "hooked-opt"))[0]
        done = subprocess.run([PROGRAMS / "hooked-opt", "--cse"], input="", text=True,
                              capture_output=True, env={**os.environ, "LD_PRELOAD": mlir})
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertIn("put -lbraid before -lMLIR", done.stderr)
