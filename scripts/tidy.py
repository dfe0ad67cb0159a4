"""Runs clang-tidy over a finished Ninja build, skipping each file that passed before with the same inputs.

Usage: tidy.py BUILD CACHE
"""

import functools
import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = "clang-tidy-22"  # Earlier ones analyse the system's headers too, which takes several times as long.
ROOT = Path.cwd()


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@functools.cache
def digest_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def dependencies(build: Path) -> dict[str, list[Path]]:
    """For each object file, every file that went into it."""
    records = (record.splitlines() for record in output_of("ninja", "-C", build, "-t", "deps").strip().split("\n\n"))
    return {lines[0].split(": ")[0]: [build / line.strip() for line in lines[1:]] for lines in records}


def is_ours(source: Path, build: Path) -> bool:
    return source.is_relative_to(ROOT) and not source.is_relative_to(build) and source.suffix == ".cc"


def main(build: Path, cache: Path) -> int:
    cache.mkdir(parents=True, exist_ok=True)
    inputs = dependencies(build)
    settings = output_of(TIDY, "--version") + digest_of(ROOT / ".clang-tidy")

    def passes(entry: dict[str, str]) -> bool:
        words = entry["command"].split()
        # Without the checkout's own path, so that another clone shares the verdicts.
        flags = " ".join(word for word in words if word != "-Werror").replace(str(ROOT), "")
        contents = sorted(map(digest_of, inputs[words[words.index("-o") + 1]]))
        stamp = cache / hashlib.sha256("\n".join([settings, flags, *contents]).encode()).hexdigest()
        if stamp.exists():
            return True
        command = [TIDY, "--quiet", "--extra-arg=-Wno-unknown-warning-option", f"-p={build}", entry["file"]]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode == 0:
            stamp.touch()
        else:
            print(done.stdout or done.stderr, flush=True)
        return done.returncode == 0

    entries = json.loads((build / "compile_commands.json").read_text(encoding="utf-8"))
    ours = [entry for entry in entries if is_ours(Path(entry["file"]), build)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return 0 if all(list(pool.map(passes, ours))) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), Path(sys.argv[2])))
