import os
import shutil

from harness import MODEL, SCENE, CliTest


class Edit(CliTest):
    def outputs(self, model):
        folder = self.folder / "outputs"
        self.allot("run", model, "--input", SCENE, "--delegates", "none", "--output-dir", folder)
        return [file.read_bytes() for file in sorted(folder.iterdir())]

    def test_a_model_cut_at_its_heads_and_joined_again_gives_the_same_outputs(self):
        front, back, whole = (self.folder / name for name in ("front.tflite", "back.tflite", "whole.tflite"))
        written = self.json("cut", MODEL, "--at", "head", "-o", front, "--rest", back)["models"]
        self.assertEqual(written[0]["outputs"], written[1]["inputs"])
        self.allot("join", front, back, "-o", whole)
        self.assertEqual(self.outputs(whole), self.outputs(MODEL))

    def test_the_saved_graph_gives_the_same_outputs(self):
        self.allot("explain", MODEL, "--save-graph", self.folder / "graph.tflite")
        self.assertEqual(self.outputs(self.folder / "graph.tflite"), self.outputs(MODEL))

    def test_an_input_is_never_overwritten(self):
        copy = shutil.copy(MODEL, self.folder)
        (self.folder / "link").symlink_to(copy)
        for arguments in (["cut", "-o"], ["fix", "--npu", "rk3588", "-o"], ["explain", "--save-graph"]):
            _, log = self.allot(arguments[0], copy, *arguments[1:], self.folder / "link", status=1)
            self.assertIn("would overwrite", log[-1])
        self.assertEqual((self.folder / "link").read_bytes(), MODEL.read_bytes())

    def test_samples_references_and_other_outputs_are_safe_too(self):
        copy, scene, out = shutil.copy(MODEL, self.folder), shutil.copy(SCENE, self.folder), self.folder / "out"
        name = self.json("run", MODEL)["inputs"][0]["name"]
        fix = ["fix", MODEL, "--npu", "rk3588"]
        for arguments in (
            [*fix, "--input", f"{name}={scene}", "-o", scene],
            [*fix, "--input", scene, "-o", out, "--save-plan", scene],
            [*fix, "--reference", copy, "-o", out, "--save-graph", copy],
            ["compare", MODEL, copy, "--save-graph", copy],
        ):
            self.assertIn("would overwrite", self.allot(*arguments, status=1)[1][-1])
        self.allot("cut", MODEL, "--at", "head", "-o", out, "--rest", os.path.relpath(out), status=2)
        self.assertFalse(out.exists())

    def test_a_failed_check_leaves_no_file(self):
        out, _ = self.allot("fix", MODEL, "--npu", "rk3588", "--strict", "-o", self.folder / "fixed.tflite", status=1)
        self.assertIn("Not cured", out)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_fix_reports_both_sides(self):
        report = self.json("fix", MODEL, "--npu", "edgetpu", "--input", SCENE, "-o", self.folder / "fixed.tflite")
        after = self.json("explain", self.folder / "fixed.tflite", "--npu", "edgetpu")
        self.assertEqual((report["samples"], report["simulated"]), (1, True))
        self.assertAlmostEqual(report["after"]["estimated_us"], after["estimate"]["total_us"])

    def test_postprocess_writes_a_tail_that_runs(self):
        config, tail = self.folder / "tail.toml", self.folder / "tail.tflite"
        config.write_text('recipe = "yolov5"\nmax_detections = 3\n[[heads]]\nshape = [1, 25200, 7]\n')
        _, log = self.allot("postprocess", config, "-o", tail)
        self.assertIn("at most 24576", log[0])
        self.assertEqual(self.json("run", tail)["outputs"][0]["shape"], [1, 3, 4])

    def test_detect_refuses_a_model_that_is_no_such_export(self):
        self.allot("run", MODEL, "--detect", "yolov8", status=1)
        self.allot("run", MODEL, "--iou", "0.5", status=2)
