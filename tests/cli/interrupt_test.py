import json
import re
import signal
import subprocess
import time
from pathlib import Path

from harness import ALLOT, CliTest

SCHEMA = Path(__file__).parents[2] / "formats" / "tflite" / "schema.fbs"

# The second subgraph returns its bool unchanged, and is both the condition and the body.
ENDLESS_LOOP = {
    "version": 3,
    "operator_codes": [{"code": "WHILE"}],
    "buffers": [{}],
    "subgraphs": [
        {
            "tensors": [{"type": "BOOL"}, {"type": "BOOL"}],
            "inputs": [0],
            "outputs": [1],
            "operators": [
                {
                    "inputs": [0],
                    "outputs": [1],
                    "options_type": "WhileOptions",
                    "options": {"condition_subgraph": 1, "body_subgraph": 1},
                }
            ],
        },
        {"tensors": [{"type": "BOOL"}], "inputs": [0], "outputs": [0]},
    ],
}


def catches_interrupts(process):
    mask = re.search(r"SigCgt:\s*(\w+)", Path(f"/proc/{process.pid}/status").read_text())[1]
    return int(mask, 16) >> (signal.SIGINT - 1) & 1


class Interrupt(CliTest):
    def test_ctrl_c_ends_an_endless_loop_and_leaves_no_file(self):
        (self.folder / "loop.json").write_text(json.dumps(ENDLESS_LOOP))
        subprocess.run(
            ["flatc", "--binary", "-o", self.folder / "model", SCHEMA, self.folder / "loop.json"], check=True
        )
        (model,) = (self.folder / "model").iterdir()
        (self.folder / "true.bin").write_bytes(b"\1")
        command = [ALLOT, "run", model, "--delegates", "none", "--input", self.folder / "true.bin"]
        process = subprocess.Popen([*command, "--output-dir", self.folder / "out"], stderr=subprocess.PIPE, text=True)
        self.addCleanup(process.kill)

        deadline = time.monotonic() + 60
        while not catches_interrupts(process):
            self.assertIsNone(process.poll())
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)
        time.sleep(0.2)  # The handler is in place an instant before the run starts.
        process.send_signal(signal.SIGINT)

        self.assertRegex(process.communicate(timeout=60)[1], "E .*cancelled")
        self.assertEqual(process.returncode, 1)
        self.assertFalse((self.folder / "out").exists())
