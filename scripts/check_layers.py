"""Checks that each folder includes only what docs/architecture.md allows it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LOWER = {"core", "formats", "kernels", "delegates", "partitioner", "report"}
# Beside its own headers and the public ones.
MAY_USE: dict[str, set[str]] = {
    "include": set(),
    "core": set(),
    "formats": {"core"},
    "kernels": {"core"},
    "delegates": {"core", "kernels"},
    "partitioner": {"core"},
    "report": {"core"},
    "engine": LOWER,
    "analysis": LOWER | {"engine"},
    "edit": LOWER | {"engine", "analysis"},
}
# The command line does its work through the public API. These hold only message helpers.
CLI_MAY_USE = {"core/error.h", "core/guard.h", "core/text.h"}

INCLUDE = re.compile(r'^#include ([<"])(.+)[>"]', re.MULTILINE)


def is_allowed(source: Path, header: str, is_ours: bool) -> bool:
    folder, parts = source.parts[0], header.split("/")
    if not is_ours:  # The standard library's headers have no extension, and public headers use no others.
        return folder != "include" or "." not in header
    if parts[0] == "allot" or (len(parts) == 1 and folder == "formats"):  # A bare name is a generated schema.
        return True
    if folder == "cli":
        return parts[0] == "cli" or header in CLI_MAY_USE
    if folder == parts[0] == "delegates":  # No delegate uses another.
        return parts[1] == source.parts[1]
    return parts[0] == folder or parts[0] in MAY_USE[folder]


def violations() -> Iterator[str]:
    for folder in [*MAY_USE, "cli"]:
        for source in sorted([*Path(folder).rglob("*.h"), *Path(folder).rglob("*.cc")]):
            for bracket, header in INCLUDE.findall(source.read_text(encoding="utf-8")):
                if not is_allowed(source, header, bracket == '"'):
                    yield f"{source} may not include {header}"


if __name__ == "__main__":
    sys.exit("\n".join(violations()) or None)
