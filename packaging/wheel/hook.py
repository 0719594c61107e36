"""Has make build the command and the probe, and puts them in the wheel."""

from __future__ import annotations

import os
import platform
import subprocess
import sys
from typing import Any

from hatchling.builders.config import BuilderConfig
from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class MakeHook(BuildHookInterface[BuilderConfig]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if platform.libc_ver()[0] != "glibc":
            sys.exit("graphbloat needs Linux with glibc, since it works through LD_PRELOAD.")
        # `make wheel` sets this. Otherwise the wheel is for this system alone.
        system = os.environ.get("WHEEL_SYSTEM", "linux")
        if system == "linux":
            self.run("scripts/packages", "require", "compiler")
        self.run("make", "-s", f"wheel-files-{system}")

        files = f"build/wheel/{system}/files"
        build_data["tag"] = f"py3-none-{system}_{platform.machine()}"
        build_data["pure_python"] = False
        build_data["shared_scripts"] = {f"{files}/bin/graphbloat": "graphbloat"}
        build_data["shared_data"] = {f"{files}/{name}": name for name in ("libexec", "share")}

    def run(self, *command: str) -> None:
        """The command says what went wrong, and a traceback would bury that."""
        if subprocess.call(command, cwd=self.root) != 0:
            sys.exit("graphbloat could not be built. The lines above say why.")
