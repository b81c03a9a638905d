"""Samples of real IR, each taken apart into what can be scattered over a larger module.

A file under samples/ is MLIR, with `// -----` between samples, or a source that an installed
compiler turns into MLIR once for each `FLAGS:` comment: C in a .i file, or Fortran. A `PIPELINE:`
comment names passes that suit the sample, and what they make of it is a sample too.
"""

import contextlib
import functools
import re
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import release

FOLDERS = {"mlir-opt": Path(__file__).with_name("samples") / "mlir",
           "fir-opt": Path(__file__).with_name("samples") / "fir"}
SEPARATOR = re.compile(r"^// -----.*\n", re.MULTILINE)
PRINTED = re.compile(r"(?P<before>.*?)^module(?: @\S+)?(?: attributes \{(?P<attributes>[^\n]*)\})?"
                     r" \{\n(?P<body>.*?)^\}[^\n]*\n(?P<after>.*?)(?P<resources>^\{-#.*)?\Z",
                     re.MULTILINE | re.DOTALL)
TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|->|.')


class Sample(NamedTuple):
    name: str
    pipelines: list
    aliases: list  # their definitions, in an order that parses
    attributes: dict  # the module's: for each name, its whole text
    ops: list  # the module's children
    resources: str


def output_of(*command, text=None, folder=None):
    run = subprocess.run(command, input=text, text=True, capture_output=True, cwd=folder)
    if run.returncode != 0:
        raise ValueError(f"{' '.join(map(str, command))}: {run.stderr[:2000]}")
    return run.stdout


def split_dictionary(text):
    entries, depth = [""], 0
    for token in TOKEN.findall(text):
        depth += (token in "([{<") - (token in ")]}>")
        if token == "," and depth == 0:
            entries.append("")
        else:
            entries[-1] += token
    return {entry.split()[0]: entry.strip() for entry in entries if entry}


def take_apart(name, pipelines, printed):
    """The printer indents a module's children by two spaces, and puts each alias on a line."""
    parts = PRINTED.match(printed).groupdict("")
    return Sample(name, pipelines, re.findall(r"(?m)^[#!].*\n", parts["before"] + parts["after"]),
                  split_dictionary(parts["attributes"]),
                  re.split(r'(?m)^(?=  [\w"%])', parts["body"])[1:], parts["resources"])


def comments(text, key):
    return [value.strip() for value in re.findall(rf"(?m)^(?://|!) {key}:(.*)", text)]


def compile_source(path, flags):
    if path.suffix == ".i":
        code = output_of("clang", "-xc", "-S", "-emit-llvm", "-o-", *flags, path)
        return output_of("mlir-translate", "--import-llvm", "--mlir-print-debuginfo", text=code)
    with tempfile.TemporaryDirectory() as folder:  # for the files of Fortran's modules
        return output_of("flang", "-fc1", "-emit-hlfir", "-o", "-", *flags, path, folder=folder)


def samples_of(tool, name, text, pipelines):
    flags = ["--mlir-disable-threading"] + ["--mlir-print-debuginfo"] * ("loc(" in text)
    yield take_apart(name, pipelines, output_of(tool, *flags, text=text))
    for pipeline in pipelines:
        lowered = output_of(tool, *flags, f"--pass-pipeline=builtin.module({pipeline})", text=text)
        yield take_apart(f"{name} after {pipeline}", [], lowered)


@functools.cache
def samples_in(tool, path):
    """With another MLIR than they were written for, those that it refuses are left out."""
    def unless_refused():
        return contextlib.suppress(*[] if release.IS_REFERENCE else [ValueError])

    source, texts, samples = path.read_text(), [], []
    if path.suffix == ".mlir":
        texts = [(text, comments(text, "PIPELINE")) for text in SEPARATOR.split(source)]
    for flags in comments(source, "FLAGS"):
        with unless_refused():
            texts.append((compile_source(path, flags.split()), comments(source, "PIPELINE")))
    for number, (text, pipelines) in enumerate(texts, 1):
        with unless_refused():
            samples += list(samples_of(tool, f"{path.name}#{number}", text, pipelines))
    return samples


def own_files(tool):
    return sorted(FOLDERS[tool].iterdir())


def foreign_sample(tool, path, rng):
    """One from a file that anyone may have written, or None if it is not valid."""
    try:
        text = rng.choice(SEPARATOR.split(path.read_text()))
        return take_apart(str(path), [], output_of(tool, "--mlir-disable-threading", text=text))
    except ValueError:
        return None
