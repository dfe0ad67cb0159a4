"""Times the page of `allot explain --html` on seeded networks. From the root: python3 -m bench.page [NODES...]"""

import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from tests.report.browser import Browser
from tests.report.models import random_network, write_model

REPEATS = 5
FRAMES = 30
# Turns the wheel in each frame, in and out again.
ZOOM = f"""(async () => {{
  for (let i = 0; i < {FRAMES}; ++i) {{
    const event = new WheelEvent("wheel", {{deltaY: i < {FRAMES // 2} ? -5 : 5, clientX: 800, clientY: 500}});
    document.querySelector(".canvas").dispatchEvent(event);
    await new Promise(requestAnimationFrame);
  }}
}})()"""


def measure(browser: Browser, nodes: int, folder: Path) -> str:
    def median_ms(action: Callable[[], None], *keys_before: str) -> float:
        """Of processor time, which other work on the machine disturbs less than it does the clock."""
        times: list[float] = []
        for _ in range(REPEATS):
            browser.press(*keys_before)
            start = browser.processor_seconds()
            action()
            times.append(1e3 * (browser.processor_seconds() - start))
        return statistics.median(times)

    model, page = write_model(folder / "model.tflite", random_network(nodes, seed=1)), folder / "page.html"
    command = ["build/allot", "explain", str(model), "--npu", "rk3588", "--allow-fp16", "-q", "--html", str(page)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    times = [
        median_ms(lambda: browser.open(page)),
        median_ms(lambda: browser.evaluate(ZOOM)) / FRAMES,
        median_ms(lambda: browser.click(".node.cpu"), "Escape"),
        median_ms(lambda: browser.press("7"), "Escape", "/"),
    ]
    browser.press("Escape", "/", *f"node_{nodes // 2}", "Enter", "Escape")
    times.append(median_ms(lambda: browser.evaluate(ZOOM)) / FRAMES)
    return f"| {nodes:,} | {page.stat().st_size / 1e6:.1f} MB | " + " | ".join(f"{ms:.0f} ms" for ms in times) + " |"


def main() -> None:
    print("| Nodes | File | Open | A frame, whole graph | Click a node | Type a key | A frame, close up |")
    print("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, closing(Browser()) as browser:
        for nodes in [int(argument) for argument in sys.argv[1:]] or [200, 2000]:
            print(measure(browser, nodes, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
