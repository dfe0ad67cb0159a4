"""Runs the commands in a how-to with build/allot, and writes their output into the page.

A command is a line that starts with "$ " in a console block. It must succeed, or if it ends with "# fails", exit with
1, so that the page's story cannot silently stop being true.
"""

import argparse
import difflib
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs/fallback-how-to.md"
CONSOLE_BLOCK = re.compile(r"(?<=^```console\n).*?(?=^```$)", re.MULTILINE | re.DOTALL)


def run(command: str, folder: str) -> str:
    environment = os.environ | {"PATH": f"{ROOT / 'build'}{os.pathsep}{os.environ['PATH']}"}
    shell = ["bash", "-o", "pipefail", "-c", command]
    done = subprocess.run(shell, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    expected = 1 if command.endswith("# fails") else 0
    if done.returncode != expected:
        sys.exit(f"{done.stdout}{done.stderr}`{command}` exited with {done.returncode}, not {expected}")
    return done.stdout


def refresh(page: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "examples").symlink_to(ROOT / "examples")

        def transcript(block: re.Match[str]) -> str:
            commands = [line for line in block.group().splitlines() if line.startswith("$ ")]
            return "".join(f"{command}\n{run(command.removeprefix('$ '), folder)}" for command in commands)

        return CONSOLE_BLOCK.sub(transcript, page)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if the page is stale, and leave it as it is")
    parser.add_argument("page", type=Path, nargs="?", default=PAGE, help=f"default: docs/{PAGE.name}")
    arguments = parser.parse_args()
    page = arguments.page.read_text(encoding="utf-8")
    fresh = refresh(page)
    if not arguments.check:
        arguments.page.write_text(fresh, encoding="utf-8")
    elif fresh != page:
        sys.stderr.writelines(difflib.unified_diff(page.splitlines(True), fresh.splitlines(True)))
        sys.exit(f"{arguments.page.name} is stale; run python3 scripts/update_how_to.py {arguments.page}")


if __name__ == "__main__":
    main()
