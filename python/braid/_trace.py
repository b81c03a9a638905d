"""Traces as objects. Each method runs one of braid-prof's commands, in libbraid."""

import html
import json
import os
import tempfile
import warnings
from collections.abc import Iterable, Mapping
from types import SimpleNamespace
from typing import Any, Literal, NoReturn

from ._errors import PassError
from ._interrupts import on_own_thread
from ._module import Result
from ._native import Handle, array, c, encode, strings, take_text
from ._setup import Flags, PathLike, flags_of, spell, with_keywords

Source = PathLike | Result | PassError
Order = Literal["cost", "source", "measured"]
Figures = dict[str, Any]


class _Profile:
    """A trace in libbraid's memory, which lasts as long as this object."""

    def __init__(self, source: Source) -> None:
        self.handle = Handle()
        if not isinstance(source, (Result, PassError)):
            self._open(spell("a trace", source, os.PathLike), is_temporary=False)
            return
        if source.trace is None:
            raise ValueError("the run was not traced; give it trace=True")
        with tempfile.NamedTemporaryFile() as file:
            file.write(encode(source.trace))
            file.flush()
            self._open(file.name, is_temporary=True)

    def _open(self, path: str, is_temporary: bool) -> None:
        open(path, "rb").close()  # for the usual exceptions
        file = os.fsencode(path)
        if problem := on_own_thread(
            lambda: take_text(c.braid_profile_open(file, is_temporary, self.handle))
        ):
            raise ValueError(problem)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a trace cannot be copied or pickled; open its file again")

    def __del__(self, library: SimpleNamespace = c) -> None:  # `c` may be gone at exit
        library.braid_profile_close(self.handle)


def _speedups(kind: str, factors: Mapping[str, float] | None) -> Flags:
    return [
        (f"faster-{kind}", f"{spell(kind, name, str)}={spell('a factor', factor, (int, float))}")
        for name, factor in dict(factors or {}).items()
    ]


class Trace:
    """The trace in a file, or of a run's Result or PassError; or a task graph in WfFormat.

    Further sources are more runs of the same compile, which `simulate` and `policies` combine.
    `compile` chooses one compile of a build, by number or file. A notebook shows the page.
    """

    def __init__(self, source: Source, *more: Source, compile: int | str | None = None) -> None:
        self._selection = flags_of({"compile": (compile, (int, str))})
        self._profiles = [_Profile(each) for each in (source, *more)]

    def _explain(self, profiles: list[_Profile], words: list[str], flags: Flags) -> str:
        flags = flags + self._selection
        spelled = [f"-j{text}" if flag == "j" else f"--{flag}={text}" for flag, text in flags]
        command = strings([*words, *spelled])

        def explain() -> tuple[str, str, str]:
            count, handles = array([profile.handle.value for profile in profiles])
            found = c.braid_profile_explain(handles, count, command)
            return take_text(found.output), take_text(found.warnings), take_text(found.problem)

        output, notes, problem = on_own_thread(explain)
        for line in notes.splitlines():
            warnings.warn(line.partition("warning: ")[2], stacklevel=3)
        if problem:
            raise (OSError if problem.startswith("cannot ") else ValueError)(with_keywords(problem))
        return output

    def spans(self) -> list[Figures]:
        """A record for each span, as pandas.DataFrame takes them."""
        records: list[Figures] = json.loads(
            self._explain(self._profiles[:1], ["export"], [("format", "spans")])
        )
        return records

    def report(self, *, workers: int | None = None, top: int = 0) -> Figures:
        """What `braid-prof report --json` prints, by default with every row of its tables."""
        flags = flags_of({"workers": (workers, int), "top": (top, int)})
        return dict(json.loads(self._explain(self._profiles[:1], ["report", "--json"], flags)))

    def diff(self, after: "Trace", *, top: int = 0) -> Figures:
        if not isinstance(after, Trace):
            raise TypeError(f"{after!r} is not a Trace")
        both, flags = [self._profiles[0], after._profiles[0]], flags_of({"top": (top, int)})
        return dict(json.loads(self._explain(both, ["diff", "--json"], flags)))

    def simulate(
        self,
        workers: int | None = None,
        *,
        policy: str | None = None,
        order: Order | None = None,
        grain: int | None = None,
        faster_passes: Mapping[str, float] | None = None,
        faster_functions: Mapping[str, float] | None = None,
        calibration: PathLike | None = None,
        trace: PathLike | None = None,
    ) -> Figures:
        """What `braid-prof simulate --json` prints. The two mappings give names their factors."""
        flags = flags_of(
            {
                "workers": (workers, int),
                "policy": (policy, str),
                "order": (order, str),
                "grain": (grain, int),
                "calibration": (calibration, os.PathLike),
                "trace": (trace, os.PathLike),
            }
        )
        flags += _speedups("pass", faster_passes) + _speedups("function", faster_functions)
        return dict(json.loads(self._explain(self._profiles, ["simulate", "--json"], flags)))

    def policies(
        self,
        policies: Iterable[str] = (),
        counts: Iterable[int] = (),
        *,
        order: Order | None = None,
        grain: int | None = None,
        calibration: PathLike | None = None,
        plot: PathLike | None = None,
    ) -> list[Figures]:
        """A record for each policy on each count of workers. `plot` is an SVG file to write."""
        flags = flags_of(
            {
                "policies": (policies, list),
                "counts": (counts, list),
                "order": (order, str),
                "grain": (grain, int),
                "calibration": (calibration, os.PathLike),
                "plot": (plot, os.PathLike),
            }
        )
        figures = json.loads(self._explain(self._profiles, ["policies", "--json"], flags))
        if figures["under_load"]:
            warnings.warn(figures["load_warning"], stacklevel=2)
        return list(figures["rows"])

    def graph(
        self,
        format: Literal["wfformat", "dot"] = "wfformat",
        *,
        workers: int | None = None,
        grain: int | None = None,
    ) -> str:
        """The task graph, as `braid-prof export` writes it."""
        flags = flags_of({"workers": (workers, int), "grain": (grain, int)})
        flags += flags_of({"format": (format, str)})
        return self._explain(self._profiles[:1], ["export"], flags)

    def html(self, *, workers: int | None = None) -> str:
        """The page, as one file that fetches nothing."""
        return self._explain(self._profiles[:1], ["html"], flags_of({"workers": (workers, int)}))

    def _repr_html_(self) -> str:
        return (
            f'<iframe title="Braid profile" sandbox="allow-scripts" '
            f'style="width: 100%; height: 760px; border: 0" srcdoc="{html.escape(self.html())}">'
            "</iframe>"
        )
