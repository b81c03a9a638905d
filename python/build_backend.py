"""Builds the wheel: the package, with a libbraid.so of its own.

It needs nothing but Python and CMake, so pip works in a bare environment with no package index.
"""

import base64
import hashlib
import os
import re
import subprocess
import sysconfig
import tarfile
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VERSION = re.findall(r"Braid VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0]
STEM = f"braid-{VERSION}"
SOURCES = ["CMakeLists.txt", "pyproject.toml", "cmake", "core", "driver", "gpu", "host", "python",
           "sched", "support"]


def metadata() -> bytes:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    return (f"Metadata-Version: 2.1\nName: {project['name']}\nVersion: {VERSION}\n"
            f"Summary: {project['description']}\n"
            f"Requires-Python: {project['requires-python']}\n").encode()


def build_library() -> Path:
    tree = ROOT / "build/wheel"
    try:
        subprocess.run(["cmake", "-S", ROOT, "-B", tree, "-DBRAID_LIBRARY_ONLY=ON"], check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise SystemExit(
            f"cannot configure libbraid ({error}). It needs CMake, MLIR, that MLIR's compiler and "
            "a few libraries; on Debian: apt install clang-22 cmake g++ libelf-dev libhwloc-dev "
            "libmlir-22-dev libyajl-dev llvm-22-dev make pkg-config zlib1g-dev"
        ) from None
    jobs = str(len(os.sched_getaffinity(0)))
    subprocess.run(["cmake", "--build", tree, "-j", jobs, "-t", "braid"], check=True)
    library = tree / "lib/libbraid.so"
    if not library.exists():
        raise SystemExit("the Python package needs an MLIR that has shared libraries")
    return library


def record_of(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(data)}\n"


def build_wheel(wheel_directory: str, config_settings: object = None,
                metadata_directory: str | None = None) -> str:
    tag = "py3-none-" + re.sub(r"\W", "_", sysconfig.get_platform())
    paths = [*sorted((ROOT / "python/braid").glob("*.*")), build_library()]
    files = {f"braid/{path.name}": path.read_bytes() for path in paths}
    info = f"{STEM}.dist-info"
    files[f"{info}/METADATA"] = metadata()
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    record = "".join(record_of(name, data) for name, data in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    with zipfile.ZipFile(Path(wheel_directory, f"{STEM}-{tag}.whl"), "w") as wheel:
        for name, data in files.items():
            wheel.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return f"{STEM}-{tag}.whl"


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    description = ROOT / "build/PKG-INFO"
    description.parent.mkdir(exist_ok=True)
    description.write_bytes(metadata())
    with tarfile.open(Path(sdist_directory, f"{STEM}.tar.gz"), "w:gz") as archive:
        for path in [description, *(ROOT / name for name in SOURCES)]:
            archive.add(path, f"{STEM}/{path.name}")
    return f"{STEM}.tar.gz"
