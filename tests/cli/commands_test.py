import json
import math
import re

from harness import EXAMPLE, MODEL, NO_DRIVER, SCENE, CliTest


def overlap(a, b):
    common = math.prod(max(0, min(a[i + 2], b[i + 2]) - max(a[i], b[i])) for i in (0, 1))
    return common / (sum((box[2] - box[0]) * (box[3] - box[1]) for box in (a, b)) - common)


class Run(CliTest):
    def test_every_delegate_list_finds_the_shapes_in_the_scene(self):
        truth = json.loads((EXAMPLE / "scene.json").read_text())
        for delegates in ("none", "cpu", "gpu", "npu", "npu,gpu,cpu"):
            with self.subTest(delegates):
                found = self.json(
                    "run", MODEL, "--input", SCENE, "--labels", EXAMPLE / "labels.txt", "--delegates", delegates
                )["detections"]
                self.assertEqual(len(found), len(truth))
                for shape in truth:
                    boxes = [
                        [d["box"][side] / 480 for side in ("top", "left", "bottom", "right")]
                        for d in found
                        if d["label"] == shape["label"]
                    ]
                    self.assertGreater(max(overlap(box, shape["box"]) for box in boxes), 0.85)

    def test_the_example_uses_all_three_devices_and_the_float_fallback(self):
        self.needs("opencl")
        out, log = self.allot(
            "run",
            MODEL,
            "--input",
            SCENE,
            "--delegates",
            "npu,gpu,cpu",
            "-v",
            "--draw",
            self.folder / "boxes.png",
            "--output-dir",
            self.folder / "out",
        )
        self.assertRegex(log[0], r"I Allot \d.*simulated NPU rk3588, rule revision \S")
        stages = [line.split()[1] for line in log if not line.startswith(("W", "I Mapping op:"))]
        wanted = ["Loading", "Optimizing", "Mapping", "Packing", "Building"]
        self.assertEqual([stage for stage in stages if stage in wanted], wanted)
        self.assertIn("I Mapping op: CONV_2D(backbone/conv1) -> npu int8", log)
        text = "\n".join(log)
        self.assertRegex(text, r"W Op: RESIZE_BILINEAR\(neck/up\) will run on GPU: npu: .* is 1.5 \[resize.factor\]")
        self.assertRegex(text, r"W Op: NON_MAX_SUPPRESSION_V5\(.*\) will run on CPU in float32: npu: no such operator")
        self.assertRegex(out, r"NPU .* simulated rk3588\n +GPU .* measured\n")
        self.assertTrue((self.folder / "boxes.png").read_bytes().startswith(b"\x89PNG"))
        self.assertEqual(
            sorted(path.name for path in (self.folder / "out").iterdir()), [f"output_{i}.npy" for i in range(4)]
        )

    def test_says_when_the_input_is_random(self):
        self.assertIn("random", self.allot("run", MODEL)[0])

    def test_runs_on_the_cpu_without_a_driver(self):
        self.assertFalse([line for line in self.allot("run", MODEL, **NO_DRIVER)[1] if "opencl" in line])
        out, log = self.allot("run", MODEL, "--delegates", "gpu,cpu", "--json", **NO_DRIVER)
        self.assertIn("W Delegate opencl is not available", log[0])
        self.assertEqual({segment["device"] for segment in json.loads(out)["segments"]}, {"cpu"})

    def test_bad_input_leaves_no_file(self):
        (self.folder / "half.tflite").write_bytes(MODEL.read_bytes()[:50_000])
        (self.folder / "short.bin").write_bytes(bytes(10))
        header = b"{'descr': '|u1', 'fortran_order': False, 'shape': (1, 3, 96, 96)}\n"
        (self.folder / "nchw.npy").write_bytes(
            b"\x93NUMPY\x01\x00" + bytes([len(header), 0]) + header + bytes(3 * 96 * 96)
        )
        cases = {
            "No such file": [self.folder / "absent.tflite"],
            "truncated": [self.folder / "half.tflite"],
            "27648": [MODEL, "--input", self.folder / "short.bin"],
            r"\[1, 3, 96, 96\].*\[1, 96, 96, 3\]": [MODEL, "--input", self.folder / "nchw.npy"],
            "needs a picture": [MODEL, "--draw", self.folder / "out" / "boxes.png"],
            "strict": [MODEL, "--delegates", "cpu", "--strict"],
        }
        for message, arguments in cases.items():
            with self.subTest(message):
                out, log = self.allot("run", *arguments, "-q", "--output-dir", self.folder / "out", status=1)
                self.assertRegex(log[0], message)
                self.assertEqual(out, "")
                self.assertFalse((self.folder / "out").exists())


class Explain(CliTest):
    def test_json_has_a_row_for_each_operator_and_does_not_depend_on_the_host(self):
        arguments = ("explain", MODEL, "--npu", "rk3588", "--delegates", "npu,gpu,cpu")
        plan = self.json(*arguments)
        self.assertEqual(plan, self.json(*arguments, **NO_DRIVER))
        self.assertEqual([row["index"] for row in plan["operators"]], list(range(len(plan["operators"]))))
        resize = next(row for row in plan["operators"] if row["type"] == "RESIZE_BILINEAR")
        self.assertEqual(
            [resize[key] for key in ("status", "device", "delegate", "precision")], ["placed", "gpu", "opencl", "int8"]
        )
        self.assertEqual(
            [(refusal["delegate"], refusal["rule"]) for refusal in resize["refusals"]], [("npu", "resize.factor")]
        )
        self.assertIn(resize["index"], plan["segments"][resize["segment"]]["operators"])
        self.assertTrue(plan["estimate"]["simulated"])
        self.assertAlmostEqual(plan["estimate"]["total_us"], sum(s["estimated_us"] for s in plan["segments"]))
        memory = plan["memory"]
        self.assertTrue(0 < memory["lower_bound_bytes"] <= memory["arena_bytes"] <= memory["unshared_bytes"])

    def test_text_gives_the_remedy_and_names_stay_text(self):
        hostile = self.folder / "model.tflite"
        hostile.write_bytes(MODEL.read_bytes().replace(b"neck/up", b"\x1b[2J\n\xffp"))
        out, log = self.allot("explain", hostile, "--npu", "rk3588", "-vv", "--all", "--layers", "--operators")
        self.assertIn("[resize.factor]", out)
        for text in (out, "".join(log)):
            self.assertIn(r"\x1b[2J\n\xffp", text)
            self.assertNotIn("\x1b", text)
        self.assertIn("\x1b[2J\n\ufffdp", [row["node"] for row in self.json("explain", hostile)["operators"]])


class OpsAndBench(CliTest):
    def test_ops_lists_precisions_and_rules(self):
        self.assertRegex(self.allot("ops")[0], r"operator +npu +opencl +simd +xnnpack +fallback\n")
        self.assertIn("factor must be a whole number", self.allot("ops", "resize_bilinear")[0])
        tables = {table["name"]: table["operators"] for table in self.json("ops", "EXP")["delegates"]}
        self.assertEqual(tables["npu"], [])
        self.assertIn("int8", tables["fallback"][0]["through_float"])
        self.assertIn("did you mean 'CONV_2D'", self.allot("ops", "conv2d", status=1)[1][0])

    def test_ops_for_writes_the_operators_that_the_models_use(self):
        code = self.allot("ops", "--for", MODEL)[0]
        used = {row["type"] for row in self.json("explain", MODEL)["operators"]}
        self.assertIn("allot::OperatorSet::Of<", code)
        self.assertEqual(sorted(re.findall(r'"(\w+)"', code)), sorted(used))
        self.assertEqual(self.allot("ops", "--for", MODEL, "--for", MODEL)[0], code)
        self.assertIn("cannot read", self.allot("ops", "--for", self.folder / "absent", status=1)[1][0])
        self.allot("ops", "--for", MODEL, "--json", status=2)

    def test_bench_times_what_is_available_and_fails_on_what_is_absent(self):
        self.needs("simd")
        results = self.json("bench", MODEL, "--seconds", "0", **NO_DRIVER)["results"]
        self.assertEqual([result["plan"] for result in results], ["xnnpack", "simd", "priority", "cost"])
        self.assertTrue(all(r["median_us"] > 0 and r["cold_start_us"] > 0 and not r["simulated"] for r in results))
        self.assertIn("simulated", self.allot("bench", MODEL, "--delegates", "npu,cpu")[0])
        self.assertIn(
            "cannot time opencl", self.allot("bench", MODEL, "--delegates", "gpu", "-q", status=1, **NO_DRIVER)[1][0]
        )


class Options(CliTest):
    def test_malformed_ones_exit_with_2(self):
        for options in (
            ["--nonsense"],
            ["--threads", "0"],
            ["--delegates", "tpu"],
            ["--npu", "rk1"],
            ["--resize", "x"],
            ["--policy", "x"],
            ["--score", "nan"],
            ["--seed", "-1"],
            ["--npu", ""],
            ["--std", "0"],
            ["--mean", "1,2"],
            ["--draw", "x.gif"],
            ["-v", "-q"],
        ):
            with self.subTest(options):
                self.allot("run", MODEL, *options, status=2)
        self.allot(status=2)

    def test_lists_do_not_swallow_the_model(self):
        self.assertIn("Detections", self.allot("run", "--delegates", "cpu", "--input", SCENE, MODEL)[0])

    def test_help_has_examples(self):
        for command in ("run", "explain", "bench", "ops"):
            self.assertIn(f"Examples:\n  allot {command}", self.allot(command, "--help")[0])

    def test_log_levels_and_the_log_file(self):
        def levels(*options, **environment):
            return {line[0] for line in self.allot("explain", MODEL, "--npu", "rk3588", *options, **environment)[1]}

        self.assertEqual(levels(), set("W"))
        self.assertEqual(levels("-q"), set())
        self.assertEqual(levels("-vv"), set("WID"))
        self.assertEqual(levels(ALLOT_LOG_LEVEL="info"), set("WI"))
        self.assertEqual(levels("-q", ALLOT_LOG_LEVEL="info"), set())
        levels("--log-file", self.folder / "log")
        self.assertIn("[resize.factor]", (self.folder / "log").read_text())
