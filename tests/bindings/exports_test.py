"""The shared library that the environment variable LIBRARY names exports the public API, and nothing else."""

import os
import re
import subprocess
import unittest
from pathlib import Path

HEADERS = "\n".join(re.sub(r"//.*", "", path.read_text()) for path in Path("include/allot").glob("*.h"))


class ExportsTest(unittest.TestCase):
    def setUp(self):
        command = ["nm", "--dynamic", "--defined-only", "--demangle", "--just-symbols", os.environ["LIBRARY"]]
        lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
        # Not every nm can read the names of this template's instances.
        lines = ["allot::kernels::MakeOperator" if "MakeOperator" in line else line for line in lines]
        self.exported = {re.split(r"[\[(]", line)[0] for line in lines}

    def test_every_export_is_declared(self):
        declared = set(re.findall(r"(~?\w+=?)\(", HEADERS))
        self.assertEqual({name for name in self.exported if name.split("::")[-1] not in declared}, set())
        self.assertEqual({name for name in self.exported if not name.startswith(("allot::", "allot_"))}, set())

    def test_every_free_function_is_exported(self):
        functions = set(
            re.findall(r"^(?!inline|extern|typedef|using|template)\w[^\n=(]* (\w+)\([^{;]*;", HEADERS, re.M)
        )
        self.assertGreater(len(functions), 40)
        self.assertEqual(functions - {name.split("::")[-1] for name in self.exported}, set())


unittest.main()
