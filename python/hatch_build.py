"""Builds the tuskless binary into the wheel, for the system that GOOS and GOARCH name."""

import os
import shutil
import subprocess
import tempfile
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The binary is static, so any Linux will do.
PLATFORMS = {
    "linux amd64": "manylinux2014_x86_64.musllinux_1_1_x86_64",
    "linux arm64": "manylinux2014_aarch64.musllinux_1_1_aarch64",
    "darwin amd64": "macosx_12_0_x86_64",
    "darwin arm64": "macosx_12_0_arm64",
}


class BuildBinary(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if shutil.which("go") is None:
            raise RuntimeError("building from source needs Go; a wheel does not")
        system = " ".join(self.go("env", "GOOS", "GOARCH").split())
        if system not in PLATFORMS:
            raise RuntimeError(f"Tuskless does not run on {system}")
        self.folder = tempfile.TemporaryDirectory()
        binary = os.path.join(self.folder.name, "tuskless")
        self.go("build", "-trimpath", "-ldflags=-s -w", "-o", binary, "./cmd/tuskless")
        build_data["shared_scripts"][binary] = "tuskless"
        build_data.update(pure_python=False, tag="py3-none-" + PLATFORMS[system])

    def finalize(self, version: str, build_data: dict[str, Any], path: str) -> None:
        self.folder.cleanup()

    def go(self, *arguments: str) -> str:
        return subprocess.check_output(
            ["go", *arguments], cwd=os.path.dirname(self.root), env={**os.environ, "CGO_ENABLED": "0"}, text=True
        )
