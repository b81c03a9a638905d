"""MLIR pipelines on Braid's scheduler, with passes written in Python. See docs/python.md."""

from ._attributes import Attribute, Attributes
from ._context import CallGraph, PassContext
from ._diagnostics import Diagnostic, Location
from ._errors import BraidError, HandleError, ParseError, PassError, PipelineFailed
from ._ir import Block, Op, Value
from ._module import Module, Result
from ._passes import Pass, Pipeline, register, unregister

__all__ = [
    "Attribute",
    "Attributes",
    "Block",
    "BraidError",
    "CallGraph",
    "Diagnostic",
    "HandleError",
    "Location",
    "Module",
    "Op",
    "ParseError",
    "Pass",
    "PassContext",
    "PassError",
    "Pipeline",
    "PipelineFailed",
    "Result",
    "Value",
    "register",
    "unregister",
]
