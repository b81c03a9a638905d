"""The code in the walk-through for moving a compiler compiles as the language it is shown in."""

import os
import re
import subprocess
import unittest

from commands import ROOT

PAGE = (ROOT / "docs/walkthroughs/moving-a-compiler.md").read_text()
LANGUAGES = {"c": ["-xc", "-std=c17"], "cpp": ["-xc++", "-std=c++17"]}
INCLUDES = ["docs/examples/toy", "core/include", "driver/include", "sched/include"]


def blocks(*languages):
    return re.findall(rf"^```({'|'.join(languages)})\n(.*?)^```$", PAGE, re.MULTILINE | re.DOTALL)


class Code(unittest.TestCase):
    def test_it_compiles(self):
        self.assertNotEqual(blocks(*LANGUAGES), [])
        for language, code in blocks(*LANGUAGES):
            result = subprocess.run(
                [os.environ["BRAID_TEST_CC"], *LANGUAGES[language], "-pedantic-errors", "-DNDEBUG",
                 "-fsyntax-only", "-isystem", os.environ["BRAID_TEST_LLVM_HEADERS"],
                 *(f"-I{ROOT / folder}" for folder in INCLUDES), "-"],
                input=code, text=True, capture_output=True, check=False)
            self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_it_is_that_of_the_examples_that_are_built(self):
        self.assertEqual(blocks("cpp"),
                         [("cpp", (ROOT / "docs/examples/toy/toy_opt.cpp").read_text())])
        [(_, cmake)] = blocks("cmake")
        self.assertIn(cmake, (ROOT / "docs/examples/attach/CMakeLists.txt").read_text())
