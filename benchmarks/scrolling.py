"""How long frames take in Chromium while the gallery of 100,000 photos is scrolled, at its start and deep in it."""

import shutil

import numpy as np
from harness import heading, machine, parser, row, serving
from playwright.sync_api import sync_playwright
from synthetic import large

SIZE, DEEP = 100_000, 50_000
# The milliseconds between 300 frames, each of which scrolls 60 pixels.
FRAMES = """async () => {
    const times = [];
    while (times.length < 300) {
        scrollBy(0, 60);
        times.push(await new Promise(requestAnimationFrame));
    }
    return times;
}"""

if __name__ == "__main__":
    options = parser(__doc__).parse_args()
    print(machine())
    with (
        large(options, SIZE) as photos,
        serving(photos.home, "--no-daemon") as (_, call),
        sync_playwright() as driver,
    ):
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(f"{call.address}?token=token")
        heading("Photos scrolled past", "Median frame, ms", "95th percentile", "Tiles in the page")
        for depth in 0, DEEP:
            page.evaluate(
                "(index) => history.replaceState({place: {index, scroll: 1e9 * Boolean(index)}}, '')", depth
            )
            page.reload()
            page.locator("#results[aria-busy=false]").wait_for()
            frames = np.diff(page.evaluate(FRAMES))
            row(f"{depth:,}", *np.percentile(frames, [50, 95]).tolist(), page.locator(".tile").count())
