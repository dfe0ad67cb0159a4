"""Runs build/allot."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]


def allot(*arguments: object) -> Any:
    """Returns what it prints with --json. A failure ends the script."""
    command = [str(each) for each in (ROOT / "build/allot", *arguments, "--json")]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)}\n{done.stderr}")
    return json.loads(done.stdout)
