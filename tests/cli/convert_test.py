from data import FLOAT, colour_classifier, flat_png, put, random_npy, scene
from harness import MODEL, SCENE, CliTest


class ConvertTest(CliTest):
    def quantize(self, data, *flags, status=0):
        self.output = self.folder / "out.tflite"
        flags = ["-o", self.output, "--quantize", "int8", "--calibration", data, *flags]
        return self.allot("convert", FLOAT, *flags, status=status)

    def test_writes_an_onnx_model_as_tflite(self):
        output = self.folder / "colours.tflite"
        self.allot("convert", put(self.folder / "colours.onnx", colour_classifier()), "-o", output)
        self.assertEqual(output.read_bytes()[4:8], b"TFL3")
        text, _ = self.allot("run", output, "--input", put(self.folder / "green.png", flat_png((0, 255, 51))))
        self.assertRegex(text, r"(?s)class 1.*class 2.*class 0")

    def test_every_mode_still_finds_the_shapes(self):
        for mode in ("int8", "int16x8", "dynamic-range", "fp16"):
            output = self.folder / f"{mode}.tflite"
            report = self.json("convert", FLOAT, "-o", output, "--quantize", mode, "--calibration", SCENE)
            self.assertEqual(report["bytes"], output.stat().st_size)
            self.assertLess(report["bytes"], 0.6 * FLOAT.stat().st_size)
            self.assertEqual(self.json("eval", FLOAT, output, "--data", SCENE)["results"][1]["map_50"], 1)

    def test_a_uint8_input_takes_the_bytes_and_detections_stay_float(self):
        dark = put(self.folder / "dark.png", flat_png((9, 20, 30)))
        flags = ["--quantize", "int8", "--calibration", dark, "--io-type", "uint8"]
        report = self.json("convert", FLOAT, "-o", self.folder / "out.tflite", *flags)
        self.assertEqual(report["inputs"][0]["type"], "uint8")
        self.assertEqual({output["type"] for output in report["outputs"]}, {"float32"})
        self.assertIn("stay float32", report["warnings"][-1])
        self.assertEqual(self.json("eval", FLOAT, self.folder / "out.tflite", "--data", dark)["samples"], 1)

    def test_lists_what_it_cannot_read(self):
        scene(self.folder / "data/a/scene.png")
        put(self.folder / "data/cut.png", SCENE.read_bytes()[:900])
        put(self.folder / "data/notes.txt", "not data")
        put(self.folder / "data/.DS_Store", "nor this")
        text, log = self.quantize(self.folder / "data")
        self.assertIn("1 sample (1 left out)", text)
        self.assertRegex("".join(log), r"^W left out: .*cut\.png")

    def test_reads_a_list_from_windows(self):
        scene(self.folder / "my pictures/a b.png")
        lines = '# two\r\nmy pictures\\a b.png \r\n\r\n"my pictures/a b.png"\r\n'
        self.assertIn("with 2 samples, such", self.quantize(put(self.folder / "list.txt", lines.encode("utf-16")))[0])

    def test_fails_without_usable_data_and_writes_nothing(self):
        self.assertIn("has no pictures", self.quantize(self.folder, status=1)[1][0])
        put(self.folder / "cut.png", SCENE.read_bytes()[:900])
        self.assertRegex("\n".join(self.quantize(self.folder, status=1)[1]), r"nothing in .*\n.*cut\.png")
        self.assertFalse(self.output.exists())

    def test_says_when_the_data_does_not_fit_the_preprocessing(self):
        pixels, fractions = put(self.folder / "a.npy", random_npy(255)), put(self.folder / "b.npy", random_npy(1))
        self.assertIn("does not fit the preprocessing", self.quantize(pixels)[1][0])
        self.assertIn("spans -1 to 1", self.quantize(fractions, "--mean", 127.5, "--std", 127.5)[1][0])
        self.assertEqual(self.quantize(fractions)[1], [])
        self.assertEqual(self.quantize(pixels, "--mean", 0, "--std", 1)[1], [])

    def test_names_what_it_keeps_in_float(self):
        text, _ = self.quantize(SCENE, "--keep-float", "neck/*")
        self.assertRegex(text, r"ADD\(neck/merge\) +--keep-float")
        self.assertRegex(text, r"island +CONV_2D\(neck/reduce\)")

    def test_refuses_options_that_make_no_sense(self):
        self.allot("convert", FLOAT, "-o", self.folder / "out.tflite", "--io-type", "int8", status=2)
        self.allot("convert", FLOAT, "-o", self.folder / "out.tflite", "--quantize", "int8", status=2)
        self.quantize(SCENE, "--method", "kl", "--percentile", 99, status=2)
        _, log = self.allot("convert", MODEL, "-o", self.folder / "out.tflite", "--quantize", "fp16", status=1)
        self.assertIn("quantized already", log[0])

    def test_explain_can_assume_int8(self):
        self.assertIn("scales are made up", self.allot("explain", FLOAT, "--npu", "rk3588", "--assume", "int8")[1][0])
        rows = self.json("explain", FLOAT, "--npu", "rk3588", "--assume", "int8")["operators"]
        self.assertEqual(
            [row["node"] for row in rows], [row["node"] for row in self.json("explain", FLOAT)["operators"]]
        )
        self.assertEqual((rows[0]["device"], rows[0]["precision"]), ("npu", "int8"))
