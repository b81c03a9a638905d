"""MLIR pipelines on Braid's scheduler, with passes written in Python.

See docs/reference/python.md.
"""

from ._attributes import Attribute, Attributes, DenseElements, DenseResource
from ._context import CallGraph, PassContext
from ._diagnostics import Diagnostic, Location
from ._errors import BraidError, HandleError, ParseError, PassError, PipelineFailed
from ._ir import Block, Op, Value
from ._module import Module, Result
from ._passes import Pass, Pipeline, register, unregister
from ._plugins import declare, load_braid_plugin, load_dialect_plugin, load_pass_plugin, load_policy
from ._trace import Trace

__all__ = [
    "Attribute",
    "Attributes",
    "Block",
    "BraidError",
    "CallGraph",
    "DenseElements",
    "DenseResource",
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
    "Trace",
    "Value",
    "declare",
    "load_braid_plugin",
    "load_dialect_plugin",
    "load_pass_plugin",
    "load_policy",
    "register",
    "unregister",
]
