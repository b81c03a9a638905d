"""Builds libbraid.so with CMake and puts it into the Python package."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent
LIBRARY = "libbraid.so"


class BuildWithCMake(build_ext):
    def get_ext_filename(self, ext_name: str) -> str:
        return os.path.join(*ext_name.split(".")[:-1], LIBRARY)

    def build_extension(self, ext: Extension) -> None:
        tree = os.path.abspath(self.build_temp)
        try:
            subprocess.run(["cmake", "-S", ROOT, "-B", tree, "-DBRAID_LIBRARY_ONLY=ON"], check=True)
        except (OSError, subprocess.CalledProcessError) as error:
            raise SystemExit(
                f"cannot configure libbraid ({error}). It needs CMake, Clang, MLIR 22 and a few "
                "libraries; on Debian: apt install clang-22 cmake g++ libelf-dev libhwloc-dev "
                "libmlir-22-dev libyajl-dev llvm-22-dev make pkg-config zlib1g-dev"
            ) from None
        jobs = str(len(os.sched_getaffinity(0)))
        subprocess.run(["cmake", "--build", tree, "-j", jobs, "-t", "braid"], check=True)
        package = Path(self.build_lib, "braid")
        package.mkdir(parents=True, exist_ok=True)
        shutil.copy(Path(tree, "lib", LIBRARY), package)


setup(
    version=re.findall(r"Braid VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0],
    ext_modules=[Extension("braid.libbraid", sources=[])],
    cmdclass={"build_ext": BuildWithCMake},
    options={"build": {"build_base": "build/wheel"}},
)
