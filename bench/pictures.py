"""Opens the page of each model in Chromium at 1366x680, and measures its text. It needs Playwright."""

import shutil
import tempfile
from pathlib import Path

from measure import parser, print_table, run
from playwright.sync_api import sync_playwright

MEASURE_SCRIPT = """() => {
    const [picture, canvas] = ["picture", "canvas"].map(id => document.getElementById(id).getBoundingClientRect());
    const text = document.querySelector("#picture text");
    const states = [...document.querySelectorAll("[data-states]")].flatMap(it => it.dataset.states.split(" "));
    return [
        (parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a).toFixed(1),
        picture.width <= canvas.width + 1 && picture.height <= canvas.height + 1,
        states.length,
        document.title,
    ];
}"""


def main() -> None:
    argument_parser = parser(__doc__)
    argument_parser.add_argument("models", type=Path, nargs="+", help="model files in any format")
    arguments = argument_parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as directory, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 680})
        for index, model in enumerate(arguments.models):
            path = Path(directory) / f"{index}.html"
            run([arguments.dfalearn, "convert", model, "-o", path])
            page.goto(path.as_uri())
            rows.append([model.name, *page.evaluate(MEASURE_SCRIPT)])
    print_table(["Model", "Text, px", "Fits", "States drawn", "Page"], rows)


if __name__ == "__main__":
    main()
