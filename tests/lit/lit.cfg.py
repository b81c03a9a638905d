"""Configuration for lit. ctest passes the build's folders as parameters."""

import os
import shutil

import lit.formats

config = globals()["config"]
params = globals()["lit_config"].params

here = os.path.dirname(__file__)
helpers = os.path.join(here, "..", "helpers")

config.name = "braid"
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs"]
config.test_format = lit.formats.ShTest(execute_external=True)
config.test_source_root = here
config.test_exec_root = os.path.join(params["build"], "tests", "lit")

config.environment["PATH"] = os.pathsep.join(
    [os.path.join(params["build"], "bin"), helpers, params["llvm"], os.environ["PATH"]]
)
config.environment["LLVM_DISABLE_SYMBOLIZATION"] = "1"
for variable in ["BRAID_FAST_PATHS", "BRAID_FIRST_SEED", "BRAID_SEEDS"]:
    if variable in os.environ:
        config.environment[variable] = os.environ[variable]
config.substitutions.append(("%plugins", os.path.join(params["build"], "tests")))

config.available_features.add(f"llvm-{params.get('llvm_version')}")
if params["reference"] == "1":
    config.available_features.add("reference-mlir")
if os.environ.get("BRAID_FAST_PATHS") != "off":
    config.available_features.add("fast-paths")
if params["sanitizers"]:
    config.available_features.add("sanitizers")
if params.get("test_dialect") == "1":
    config.available_features.add("test-dialect")
if params.get("static") == "1":
    config.available_features.add("static")
if shutil.which("ptxas"):
    config.available_features.add("ptxas")
if os.path.exists("/usr/local/cuda/nvvm/libdevice/libdevice.10.bc"):
    config.available_features.add("installed-libdevice")
