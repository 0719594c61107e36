"""Packs built files, and the libraries that another host may lack, into one archive.

usage: pack.py ARCHIVE COMMAND FILE...

COMMAND is graphbloat, linked to look in lib/for-command. Each FILE keeps its path. Neither folder
of libraries is ever on a framework's search path, so they shadow nothing of a job's.
"""

import io
import os
import platform
import re
import subprocess
import sys
import tarfile
from pathlib import Path

TOP = "graphbloat-gpu"
LIMIT = 40_000_000
HERE = Path(__file__).parent

# What our programs load with dlopen. The first of each that this system has is taken.
LOADED = (("libdnnl.so.3", "libdnnl.so.2"), ("libunwind.so.8",))

# Any host that runs PyTorch has these, and they must match its own.
SYSTEM = re.compile(r"(ld-linux.*|lib(c|m|mvec|dl|rt|pthread|gcc_s|stdc\+\+))\.so")


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


def find_library(names):
    for name in names:
        path = output_of("cc", f"-print-file-name={name}")
        if path != name:
            return name, Path(path)
    sys.exit(f"pack: cannot find {' or '.join(names)}")


def needed_by(path):
    """By name, all the libraries that it links, directly or not, but for the system's."""
    found = re.findall(r"^\s*(\S+) => (.+?)(?: \(0x\w+\))?$", output_of("ldd", path), re.MULTILINE)
    for name, place in found:
        if place == "not found":
            sys.exit(f"pack: cannot find {name}, which {path} needs")
    return {name: Path(place) for name, place in found if not SYSTEM.match(name)}


def package_of(library):
    """The package that has it, and the name and version of its source."""
    owner = output_of("dpkg-query", "--search", f"*/{library.resolve().name}").partition(": ")[0]
    if not owner:
        sys.exit(f"pack: no Debian package has {library}, so its licence notice is unknown")
    fields = "--showformat=${Package} ${source:Package}=${source:Version}"
    return output_of("dpkg-query", "--show", fields, owner.split(", ")[0]).split()


def carried(command):
    """The libraries and their notices, each by its path in the bundle."""
    loaded = dict(map(find_library, LOADED))
    for path in list(loaded.values()):
        loaded.update(needed_by(path))
    files, origins = {}, {}
    for folder, libraries in (("for-command", needed_by(command)), ("for-programs", loaded)):
        for name, path in libraries.items():
            package, origins[name] = package_of(path)
            notice = Path("/usr/share/doc", package, "copyright")
            files[f"build/lib/{folder}/{name}"] = path
            files[f"licences/{package}"] = notice
            for cited in re.findall(r"common-licenses/([\w.-]*\w)", notice.read_text("utf-8")):
                text = Path("/usr/share/common-licenses", cited)
                if text.exists():
                    files[f"licences/common-licenses/{cited}"] = text
    return files, origins


def read_me(origins):
    text = (HERE / "README.txt").read_text().format(glibc=platform.libc_ver()[1])
    return text + "".join(f"    {name:20}{origins[name]}\n" for name in sorted(origins))


def add(archive, name, content, is_program=False):
    entry = tarfile.TarInfo(f"{TOP}/{name}")
    entry.size, entry.mode = len(content), 0o755 if is_program else 0o644
    entry.mtime = int(os.path.getmtime(__file__))
    archive.addfile(entry, io.BytesIO(content))


def main(output, command, *names):
    files, origins = carried(command)
    files.update({name: Path(name) for name in names})
    files.update(dict.fromkeys(("run-all", "test-gpu", "bench-gpu"), HERE / "launcher.sh"))
    files["build/bin/graphbloat"] = Path(command)
    with tarfile.open(output, "w:gz", compresslevel=2) as archive:
        add(archive, "README.txt", read_me(origins).encode())
        for name, path in sorted(files.items()):
            add(archive, name, path.read_bytes(), os.access(path, os.X_OK))
    size = os.path.getsize(output)
    if size >= LIMIT:
        sys.exit(f"pack: {output} has {size} bytes, and must stay under {LIMIT}")
    print(f"{output}: {size / 1e6:.1f} MB. Unpack it on a GPU host, and see {TOP}/README.txt.")


if __name__ == "__main__":
    main(*sys.argv[1:])
