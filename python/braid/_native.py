"""libbraid.so through ctypes.

A handle of either C API is one pointer, alone or in a structure, and so is passed as an integer;
null is 0.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from ctypes import (
    CDLL,
    CFUNCTYPE,
    POINTER,
    RTLD_GLOBAL,
    PyDLL,
    Structure,
    c_bool,
    c_char,
    c_char_p,
    c_double,
    c_int,
    c_int8,
    c_int64,
    c_size_t,
    c_ssize_t,
    c_uint,
    c_uint64,
    c_void_p,
    string_at,
)
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn

Handle = c_size_t


class StringRef(Structure):
    """An MlirStringRef to read. Bytes that are not UTF-8 survive a round trip through `ref`."""

    _fields_ = [("data", c_void_p), ("length", c_size_t)]

    def __bytes__(self) -> bytes:
        return string_at(self.data, self.length) if self.length else b""

    def __str__(self) -> str:
        return decode(bytes(self))


class StringArg(Structure):
    """An MlirStringRef that keeps its bytes alive."""

    _fields_ = [("data", c_char_p), ("length", c_size_t)]


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def ref(text: str | bytes) -> StringArg:
    data = text if isinstance(text, bytes) else encode(text)
    return StringArg(data, len(data))


StringCallback = CFUNCTYPE(None, StringRef, Handle)
DiagnosticHandler = CFUNCTYPE(c_int8, Handle, Handle)
PassCallback = CFUNCTYPE(None, Handle, Handle, Handle)
Emitter = CFUNCTYPE(None, Handle, c_bool)
Fork = CFUNCTYPE(c_int)
TraceSink = CFUNCTYPE(c_bool, Handle, c_void_p, c_size_t)


class NamedAttribute(Structure):
    _fields_ = [("name", Handle), ("attribute", Handle)]


class OperationState(Structure):
    _fields_ = [
        ("name", StringArg),
        ("location", Handle),
        ("lists", c_size_t * 10),  # five counts and arrays, which only MLIR touches
        ("infers_result_types", c_bool),
    ]


class Nodes(Structure):
    _fields_ = [("items", POINTER(c_size_t)), ("count", c_size_t)]


class PassDef(Structure):
    _fields_ = [
        ("name", c_char_p),
        ("description", c_char_p),
        ("anchor", c_char_p),
        ("options", c_void_p),
        ("dialects", POINTER(c_char_p)),
        ("statistics", c_void_p),
        ("threading", c_int),
        ("data", Handle),
        ("construct", c_void_p),
        ("initialize", PassCallback),
        ("clone", c_void_p),
        ("run", PassCallback),
        ("destruct", c_void_p),
        ("title", c_char_p),
        ("optional_dialects", c_void_p),
    ]


class Explanation(Structure):
    _fields_ = [("output", c_void_p), ("warnings", c_void_p), ("problem", c_void_p)]


class ParseOptions(Structure):
    _fields_ = [
        ("name", StringArg),
        ("preceding", c_size_t),
        ("metadata", Handle),
        ("parallel", c_int),
        ("skips_verifier", c_bool),
        ("needs_one_op", c_bool),
        ("is_lasting", c_bool),
        ("renew_context", c_void_p),
        ("data", Handle),
    ]


class ObjectOptions(Structure):
    _fields_ = [
        ("level", c_char),
        ("triple", c_char_p),
        ("cpu", c_char_p),
        ("features", c_char_p),
        ("relocation", c_int),
        ("parts", c_uint),
        ("edit", c_void_p),
        ("first_symbol", c_char_p),
        ("data", Handle),
        ("code_model", c_int),
    ]


class TraceOptions(Structure):
    _fields_ = [
        ("write", TraceSink),
        ("data", Handle),
        ("max_bytes", c_uint64),
        ("elapsed_ns", c_uint64),
    ]


THREADING_SERIAL = 2

H = Handle
Signatures = list[tuple[str, Any, list[Any]]]  # names, their result type, their parameter types

# These keep the GIL, since giving it up would cost more than they do. None of them calls back, or
# takes a lock that is held around a callback.
_QUICK: Signatures = [
    (
        """mlirOperationGetName mlirOperationGetLocation mlirOperationGetBlock
        mlirOperationGetParentOperation mlirOperationGetNextInBlock mlirOperationGetFirstRegion
        mlirRegionGetNextInOperation mlirRegionGetFirstBlock mlirBlockGetNextInRegion
        mlirBlockGetFirstOperation mlirBlockGetParentOperation mlirBlockGetParentRegion
        mlirOpResultGetOwner mlirBlockArgumentGetOwner mlirValueGetType mlirValueGetFirstUse
        mlirOpOperandGetOwner mlirOpOperandGetNextUse mlirDiagnosticGetLocation mlirUnitAttrGet
        mlirLocationFileLineColRangeGetFilename mlirLocationNameGetChildLoc
        mlirLocationCallSiteGetCallee mlirF64TypeGet braid_pass_context braid_pass_analyses
        mlirAttributeGetType mlirShapedTypeGetElementType mlirOperationClone braid_setup_runner""",
        H,
        [H],
    ),
    (
        """mlirOperationGetNumOperands mlirOperationGetNumResults mlirOperationGetNumAttributes
        mlirBlockGetNumArguments mlirDiagnosticGetNumNotes mlirArrayAttrGetNumElements
        mlirDictionaryAttrGetNumElements braid_call_graph_size braid_call_graph_num_sccs
        mlirOperationGetNumSuccessors mlirOperationGetNumRegions mlirShapedTypeGetRank""",
        c_ssize_t,
        [H],
    ),
    (
        """mlirOperationGetOperand mlirOperationGetResult mlirBlockGetArgument mlirDiagnosticGetNote
        mlirArrayAttrGetElement mlirOperationGetSuccessor mlirOperationGetRegion
        braid_call_graph_op""",
        H,
        [H, c_ssize_t],
    ),
    (
        """mlirValueIsAOpResult mlirLocationIsAFileLineColRange mlirLocationIsAName
        mlirLocationIsACallSite mlirAttributeIsABool mlirAttributeIsAInteger mlirAttributeIsAFloat
        mlirAttributeIsAString mlirAttributeIsAUnit mlirAttributeIsAArray mlirAttributeIsADictionary
        mlirAttributeIsAFlatSymbolRef mlirAttributeIsASymbolRef mlirBoolAttrGetValue
        mlirContextGetAllowUnregisteredDialects braid_op_is_isolated braid_op_is_symbol_table
        mlirAttributeIsADenseIntElements mlirAttributeIsADenseFPElements mlirTypeIsAFloat
        mlirDenseElementsAttrIsSplat mlirTypeIsARankedTensor mlirTypeIsAVector
        mlirShapedTypeHasStaticShape mlirAttributeIsADenseResourceElements""",
        c_bool,
        [H],
    ),
    (
        """mlirIdentifierStr mlirStringAttrGetValue mlirFlatSymbolRefAttrGetValue
        braid_op_symbol""",
        StringRef,
        [H],
    ),
    (
        """mlirDiagnosticGetSeverity mlirLocationFileLineColRangeGetStartLine
        mlirLocationFileLineColRangeGetStartColumn""",
        c_int,
        [H],
    ),
    ("mlirFloatAttrGetValueDouble", c_double, [H]),
    ("mlirOperationGetAttribute mlirDictionaryAttrGetElement", NamedAttribute, [H, c_ssize_t]),
    (
        """mlirIdentifierGet mlirStringAttrGet mlirFlatSymbolRefAttrGet
        mlirOperationGetAttributeByName""",
        H,
        [H, StringArg],
    ),
    (
        """mlirOperationRemoveAttributeByName mlirContextIsRegisteredOperation
        braid_context_would_load""",
        c_bool,
        [H, StringArg],
    ),
    ("mlirOperationSetAttributeByName", None, [H, StringArg, H]),
    ("mlirBoolAttrGet mlirIntegerTypeGet", H, [H, c_int]),
    ("mlirIntegerAttrGet", H, [H, c_int64]),
    ("mlirFloatAttrDoubleGet", H, [H, H, c_double]),
    (
        """mlirArrayAttrGet mlirDictionaryAttrGet mlirDenseElementsAttrGet
        mlirElementsAttrGetValue""",
        H,
        [H, c_ssize_t, c_void_p],
    ),
    ("mlirShapedTypeGetDimSize", c_int64, [H, c_ssize_t]),
    ("mlirOperationSetOperand", None, [H, c_ssize_t, H]),
    ("mlirOperationSetOperands", None, [H, c_ssize_t, c_void_p]),
    ("mlirBlockCreate", H, [c_ssize_t, c_void_p, c_void_p]),
    ("mlirBlockAddArgument", H, [H, H, H]),
    ("mlirOperationStateGet", OperationState, [StringArg, H]),
    (
        """mlirOperationStateAddResults mlirOperationStateAddOperands
        mlirOperationStateAddOwnedRegions mlirOperationStateAddSuccessors""",
        None,
        [POINTER(OperationState), c_ssize_t, c_void_p],
    ),
    ("mlirOperationCreate", H, [POINTER(OperationState)]),
    ("mlirBlockInsertOwnedOperationBefore", None, [H, H, H]),
    ("mlirValueReplaceAllUsesOfWith mlirRegionAppendOwnedBlock", None, [H, H]),
    ("braid_pipeline_add_pass", None, [H, H]),
    ("braid_printing_end", None, [c_bool]),
    ("braid_call_graph_callees braid_call_graph_scc", Nodes, [H, c_size_t]),
    ("braid_elements_bytes", StringRef, [H, POINTER(c_bool)]),
    ("mlirBytecodeWriterConfigDesiredEmitVersion", None, [H, c_int64]),
    (
        """braid_pass_fail braid_pass_preserve_all braid_pass_only_ran_pipelines braid_runner_cancel
        braid_register_everything mlirOpPrintingFlagsUseLocalScope mlirOpPrintingFlagsDestroy
        mlirOperationRemoveFromParent mlirBytecodeWriterConfigDestroy""",
        None,
        [H],
    ),
    ("mlirDialectRegistryCreate mlirOpPrintingFlagsCreate mlirRegionCreate", H, []),
    ("mlirBytecodeWriterConfigCreate", H, []),
]

# These give up the GIL.
_SLOW: Signatures = [
    ("mlirContextCreateWithRegistry", H, [H, c_bool]),
    ("mlirContextSetAllowUnregisteredDialects mlirContextEnableMultithreading", None, [H, c_bool]),
    ("mlirContextAttachDiagnosticHandler", c_uint64, [H, DiagnosticHandler, H, H]),
    ("mlirContextDetachDiagnosticHandler", None, [H, c_uint64]),
    (
        """mlirContextDestroy mlirOperationDestroy braid_pipeline_destroy braid_profile_close
        braid_analyses_invalidate""",
        None,
        [H],
    ),
    (
        "mlirAttributePrint mlirTypePrint mlirLocationPrint mlirDiagnosticPrint",
        None,
        [H, StringCallback, H],
    ),
    ("braid_op_print", None, [H, H, StringCallback, H]),
    ("mlirOperationVerify braid_trace_close braid_printing_begin", c_bool, [H]),
    ("mlirAttributeParseGet mlirTypeParseGet braid_pipeline_nest", H, [H, StringArg]),
    ("braid_runner_parse", H, [H, H, StringArg, POINTER(ParseOptions)]),
    ("braid_runner_print", None, [H, H, StringCallback, H, H]),
    ("braid_runner_emit_object", c_int8, [H, H, POINTER(ObjectOptions), StringCallback, H]),
    ("braid_emit", None, [H, c_int, c_char_p]),  # then as printf
    ("braid_emit_in_order", None, [Emitter, H]),
    ("braid_trace_open", H, [POINTER(TraceOptions)]),
    ("braid_setup_open", c_void_p, [POINTER(c_char_p), H, POINTER(H)]),
    ("braid_setup_run", c_int8, [H, H, H, Fork, StringCallback, H]),
    ("braid_setup_close", c_void_p, [H, c_bool]),
    ("braid_policy_load", c_void_p, [c_char_p]),
    ("braid_profile_open", c_void_p, [c_char_p, c_bool, POINTER(H)]),
    ("braid_profile_explain", Explanation, [c_void_p, c_size_t, POINTER(c_char_p)]),
    ("mlirOperationWriteBytecodeWithConfig", c_int8, [H, H, StringCallback, H]),
    ("mlirDenseElementsAttrRawBufferGet", H, [H, c_size_t, c_void_p]),
    (
        "mlirUnmanagedDenseResourceElementsAttrGet",
        H,
        [H, StringArg, c_void_p, c_size_t, c_size_t, c_bool, c_void_p, c_void_p],
    ),
    ("braid_analyses_nest braid_symbol_lookup", H, [H, H]),
    ("braid_runner_attach braid_pass_declare", None, [H, H]),
    ("braid_pipeline_create", H, [StringArg]),
    ("braid_pipeline_parse", H, [StringArg, StringCallback, H]),
    ("braid_pipeline_add", c_int8, [H, StringArg, StringCallback, H]),
    ("braid_pass_create", H, [POINTER(PassDef)]),
    ("braid_pass_register", c_int8, [POINTER(PassDef)]),
    ("braid_pass_unregister", None, [POINTER(PassDef)]),
    ("braid_fork_open braid_call_graph", H, [H]),
    ("braid_spawn_pipeline", c_size_t, [H, H, H]),
    ("braid_fork_wait", c_int8, [H]),
    ("braid_load_plugin braid_load_pass_plugin", c_int8, [c_char_p, StringCallback, H]),
    ("braid_load_dialect_plugin", c_int8, [c_char_p, H, StringCallback, H]),
    ("braid_op_cost", c_uint64, [H]),
]


_LIBRARY = str(Path(__file__).with_name("libbraid.so"))


def share_symbols() -> None:
    """Lets a plugin that links nothing find Braid's and MLIR's functions, as in braid-opt."""
    CDLL(_LIBRARY, RTLD_GLOBAL)


def _load() -> SimpleNamespace:
    try:
        libraries = [(PyDLL(_LIBRARY), _QUICK), (CDLL(_LIBRARY), _SLOW)]
    except OSError as error:
        raise ImportError(
            f"cannot load libbraid: {error}. It needs MLIR 22, hwloc and yajl (on Debian, "
            "libmlir-22, libhwloc15 and libyajl2). In a checkout, run scripts/build and put "
            "build/python on PYTHONPATH."
        ) from None
    functions = SimpleNamespace()
    for library, signatures in libraries:
        for names, result, parameters in signatures:
            for name in names.split():
                function = library[name]
                function.restype, function.argtypes = result, parameters
                setattr(functions, name, function)
    return functions


c = _load()
registry: int = c.mlirDialectRegistryCreate()
c.braid_register_everything(registry)
registry_lock = threading.Lock()  # a plugin adds to it


def take_text(address: int | None) -> str:
    """Reads a text that libbraid has allocated, and frees it. Null is empty."""
    text = string_at(address).decode(errors="replace") if address else ""
    CDLL(None).free(c_void_p(address))
    return text


def strings(words: Iterable[str]) -> object:
    """An array that ends with null."""
    items = [*map(encode, words), None]
    if any(item and b"\0" in item for item in items):
        raise ValueError("embedded null character")
    return (c_char_p * len(items))(*items)


def with_text(function: Callable[..., int], *arguments: object) -> tuple[int, str]:
    """Calls a function that ends in a string callback. Returns its result and what it wrote."""
    pieces: list[bytes] = []
    result = function(*arguments, StringCallback(lambda piece, _: pieces.append(bytes(piece))), 0)
    return result, decode(b"".join(pieces))


def printed(function: Callable[..., Any], *arguments: object) -> str:
    return with_text(function, *arguments)[1]


def printed_op(op: int) -> str:
    flags = c.mlirOpPrintingFlagsCreate()
    try:
        c.mlirOpPrintingFlagsUseLocalScope(flags)
        return printed(c.braid_op_print, op, flags)
    finally:
        c.mlirOpPrintingFlagsDestroy(flags)


def array(handles: list[int]) -> tuple[int, object]:
    """The two arguments that stand for a list."""
    return len(handles), (Handle * len(handles))(*handles)


class Context:
    """An MlirContext, which lasts as long as this object."""

    def __init__(self, allow_unregistered_dialects: bool) -> None:
        with registry_lock:
            self.handle: int = c.mlirContextCreateWithRegistry(registry, False)
        self.module = 0
        self.buffers: list[object] = []  # that its resources point into
        self._parser_lock = threading.Lock()  # a plugin's parser need not be thread-safe
        c.mlirContextSetAllowUnregisteredDialects(self.handle, allow_unregistered_dialects)

    @contextmanager
    def _printing(self) -> Iterator[None]:
        begun = c.braid_printing_begin(self.handle)
        try:
            yield
        finally:
            c.braid_printing_end(begun)

    def printed(self, function: Callable[..., int], handle: int) -> str:
        """Prints a type or an attribute, in turn if a plugin's dialect needs that."""
        with self._printing():
            return printed(function, handle)

    def parsed(self, function: Callable[..., int], text: str) -> int:
        """Such a dialect's parser may change what its printer reads."""
        with self._parser_lock, self._printing():
            return function(self.handle, ref(text))

    def __reduce__(self) -> NoReturn:
        raise TypeError("a module cannot be copied or pickled; use Module(str(module))")

    def __del__(self, library: SimpleNamespace = c) -> None:  # `c` may be gone at exit
        if self.module:
            library.mlirOperationDestroy(self.module)
        library.mlirContextDestroy(self.handle)
