import json
import subprocess
import sys

from harness import ALLOT, MODEL, NO_DRIVER, CliTest


class Devices(CliTest):
    def test_lists_what_there_is(self):
        self.needs("opencl")
        devices = self.json("devices")
        self.assertIsNone(devices["opencl_absence"])
        self.assertIn("rk3588", devices["simulated_npus"])
        self.assertGreater(devices["opencl"][0]["max_buffer_bytes"], 0)
        self.assertIn(f"OpenCL device 0: {devices['opencl'][0]['name']}\n", self.allot("devices")[0])

    def test_says_why_there_is_no_opencl_device(self):
        self.assertEqual(self.json("devices", **NO_DRIVER)["opencl"], [])
        self.assertIn("OpenCL: no OpenCL driver: /no/such/libOpenCL.so", self.allot("devices", **NO_DRIVER)[0])

    def test_a_named_device_is_used_even_if_it_is_no_gpu(self):
        self.needs("opencl")
        name = self.json("devices")["opencl"][0]["name"]
        for choice in "0", name.upper():
            out, log = self.allot("explain", MODEL, "--gpu-device", choice, "--policy", "priority", "--json", "-v")
            self.assertIn(f"I Delegate opencl: {name}", log)
            self.assertEqual(json.loads(out)["segments"][0]["delegate"], "opencl")

    def test_a_device_that_is_not_there_is_a_warning_or_under_strict_an_error(self):
        self.needs("opencl")
        self.assertIn("no OpenCL device matches 'absent'", self.allot("run", MODEL, "--gpu-device", "absent")[1][0])
        self.allot("run", MODEL, "--gpu-device", "absent", "--strict", status=1)

    def test_the_script_checks_and_times_a_model_and_needs_a_device(self):
        self.needs("opencl")
        command = [sys.executable, "bench/gpu.py", "--allot", ALLOT, "--seconds", "0.01"]
        table = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        self.assertRegex(table, r"\| shapes_detector \| [\d.]+ \| [\d.]+ \|")
        absent = subprocess.run([*command, "--gpu-device=absent"], capture_output=True, text=True, check=False)
        self.assertEqual(absent.returncode, 1)
        self.assertIn("nothing of", absent.stderr)
