"""Opens the page of `allot eval --html` in a browser, and holds what it shows against `allot eval --json`."""

import shutil

from tests.cli.harness import EXAMPLE, MODEL, SCENE, CliTest
from tests.report.browser import Browser


class EvalPageTest(CliTest):
    def test_plots_each_model_and_paints_the_pictures(self):
        page, picture = self.folder / "page.html", shutil.copy(SCENE, self.folder / "<img src=x>.png")
        report = self.json("eval", EXAMPLE / "float.tflite", MODEL, "--data", picture, "--max-drop", 50, "--html", page)
        browser = Browser()
        self.addCleanup(browser.close)
        browser.open(page)
        self.assertEqual(browser.each(".headline .badge"), ["Passed"])
        self.assertIn(f"{report['results'][1]['map']:.2%}", browser.each("td"))

        axis = browser.each(".plot .grid", "e.x1.baseVal.value")[0]
        first, second = (x - axis for x in browser.each("circle.npu", "e.cx.baseVal.value"))
        times = [result["simulated_npu_us"] for result in report["results"]]
        self.assertAlmostEqual(second / first, times[1] / times[0], places=4)

        self.assertEqual(browser.each("figcaption code"), [str(picture)])
        self.assertEqual(browser.each("canvas", "e.getContext('2d').getImageData(5, 5, 1, 1).data[3]"), [255])
        self.assertEqual(browser.each("img"), [])
        self.assertEqual(browser.problems, [])
