"""Runs the program that the environment variable ALLOT names, as a user would."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ALLOT = os.environ.get("ALLOT", "build/allot")
EXAMPLE = Path("examples/shapes_detector")
MODEL = EXAMPLE / "model.tflite"
SCENE = EXAMPLE / "scene.png"
NO_DRIVER = {"ALLOT_OPENCL_LIBRARY": "/no/such/libOpenCL.so"}
LOG_LINE = re.compile(r"([EWID]) RKNN: \[\d\d:\d\d:\d\d\.\d\d\d\] (.*)")


class CliTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def allot(self, *arguments, status=0, **environment):
        """Returns standard output and the log, as "W text", which must be all that standard error has."""
        command = [ALLOT, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, timeout=300)
        self.assertEqual(done.returncode, status, done.stderr)
        lines = [LOG_LINE.fullmatch(line) for line in done.stderr.splitlines()]
        self.assertNotIn(None, lines, done.stderr)
        log = [" ".join(line.groups()) for line in lines]
        self.assertEqual(any(line.startswith("E") for line in log), status != 0)
        return done.stdout, log

    def json(self, *arguments, **options):
        return json.loads(self.allot(*arguments, "--json", **options)[0])

    def needs(self, delegate):
        """Skips the test on a machine without that delegate, unless CI is set, where a broken driver must show."""
        if "CI" in os.environ:
            return
        for refusal in self.json("explain", MODEL, "--delegates", delegate)["operators"][0]["refusals"]:
            if refusal["rule"] == "device.absent":
                self.skipTest(f"{delegate}: {refusal['reason']}")
