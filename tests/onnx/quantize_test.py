"""Heads that join boxes in pixels with scores, as PyTorch exports them."""

import numpy as np
from models import RANDOM, OnnxTest, model_of, normal


class JoinedHeads(OnnxTest):
    def convert(self, last, *flags):
        text = """(float[1, 3, 12, 16] x) => (float[1, 6, 12, 16] y) {
            boxes = Conv(x, large)  logits = Conv(x, small)  scores = Sigmoid(logits)  LAST
        }"""
        constants = {"large": normal(4, 3, 1, 1) * 300, "small": normal(2, 3, 1, 1), "gain": np.float32(1.5)}
        self.source, self.result = (
            self.save(model_of(text.replace("LAST", last), **constants)),
            self.folder / "int8.tflite",
        )
        self.data = self.folder / "data.npy"
        np.save(self.data, RANDOM.random((8, 3, 12, 16), np.float32))
        return self.allot(
            "convert", self.source, "-o", self.result, "--quantize", "int8", "--calibration", self.data, *flags
        )

    def test_lost_scores_are_noticed_in_an_output_that_is_not_square(self):
        log = self.convert("both = Concat <axis = 1> (boxes, scores)  y = Mul(both, gain)")[1]
        self.assertIn("off by", "\n".join(log))

    def test_a_split_output_is_scored_as_one(self):
        self.convert("y = Concat <axis = 1> (boxes, scores)", "--io-type", "int8")
        self.assertEqual(len(self.json("run", self.result)["outputs"]), 2)
        row = self.json("eval", self.source, self.result, "--data", self.data)["results"][1]
        self.assertGreater(row["cosine"], 0.999)
