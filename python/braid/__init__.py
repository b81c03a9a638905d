"""MLIR pipelines on Braid's scheduler, with passes written in Python. See docs/python.md."""

from ._attributes import Attribute, Attributes, DenseElements
from ._context import CallGraph, PassContext
from ._diagnostics import Diagnostic, Location
from ._errors import BraidError, HandleError, ParseError, PassError, PipelineFailed
from ._ir import Block, Op, Value
from ._module import Module, Result
from ._passes import Pass, Pipeline, register, unregister
from ._plugins import load_braid_plugin, load_dialect_plugin, load_pass_plugin

__all__ = [
    "Attribute",
    "Attributes",
    "Block",
    "BraidError",
    "CallGraph",
    "DenseElements",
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
    "load_braid_plugin",
    "load_dialect_plugin",
    "load_pass_plugin",
    "register",
    "unregister",
]
