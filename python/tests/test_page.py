"""The HTML page, in a real browser."""

import itertools
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import dfalearn

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(
    not CHROMIUM and not os.environ.get("DFALEARN_REQUIRE_TOOLS"), reason="Chromium is not installed"
)

MARKUP_NAMES = ["</script><script>document.title='x'</script>", "<img/src=x/onerror=alert(1)>", "/*data*/", "<!--"]
LAPTOP_VIEWPORT = {"width": 1366, "height": 680}

# Types each text, and returns the results.
TRACE_SCRIPT = """texts => texts.map(text => {
    const input = document.getElementById("word");
    input.value = text;
    input.dispatchEvent(new Event("input"));
    return document.getElementById("result").textContent;
})"""


@pytest.fixture(scope="module")
def page():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        arguments = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=arguments)
        page, errors = browser.new_page(viewport=LAPTOP_VIEWPORT, has_touch=True), []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("dialog", lambda dialog: errors.append(dialog.message))
        page.on("request", lambda request: request.url.endswith("/model.html") or errors.append(request.url))
        yield page
        assert errors == []


def open_model(page, model):
    model.save("model.html")
    page.goto("about:blank")
    page.goto(Path("model.html").resolve().as_uri())


def run_command(*arguments):
    return subprocess.check_output([sys.executable, "-m", "dfalearn", *arguments], text=True, timeout=60)


def run_traces(page, *texts):
    return page.evaluate(TRACE_SCRIPT, list(texts))


def classify_texts(model, texts):
    Path("words.jsonl").write_text("\n".join(json.dumps(text) for text in texts))
    return model.classify("words.jsonl")


def list_texts(parts, separators):
    words = (word for length in (1, 2, 3) for word in itertools.product(parts, repeat=length))
    return [separator.join(word) for word in words for separator in separators]


def get_picture_box(page):
    return page.locator("#picture").bounding_box()


def get_font_size(page):
    return page.evaluate("14 * document.querySelector('#picture text').getScreenCTM().a")


def build_counted_dfa():
    words = ["abcd"] * 90 + ["xyabcd"] * 9 + ["abzzcd", "abce"]
    return dfalearn.Dfa.from_regex("(xy)?ab(c|zzc)[de]").counted(positive=words)


@pytest.mark.parametrize(
    ("split", "parts", "separators"),
    [
        (None, ["a", "b", "?"], ["", " "]),
        ("characters", ["a", "b", "?"], ["", " "]),
        ("space", ["go", "stop", "g"], [" ", " \t"]),
        ("comma", ["go on", "stop", "go"], [",", ", ", ",,"]),
    ],
)
def test_a_dfa_gives_the_verdict_of_classify(page, split, parts, separators):
    first, second, _ = parts
    words = [separators[0].join(word) for word in [(first, second), (first, second, second), (first,), (second,)]]
    model = dfalearn.learn(words, [True, True, False, False], split=split, algorithm="rpni")
    open_model(page, model)
    texts = list_texts(parts, separators)
    expected = [verdict.accepted for verdict in classify_texts(model, texts)]
    assert [result.startswith("Accepted.") for result in run_traces(page, *texts)] == expected
    assert any(expected) and not all(expected)


def test_a_format_rejects_at_a_space_and_names_what_an_early_stop_lacks(page, root):
    model = dfalearn.learn(root / "examples" / "parts.csv", word_column="part", label_column="none")
    open_model(page, model)
    spaced, incomplete = run_traces(page, "BOLT - 12 34", "BOLT")
    assert spaced.startswith('Rejected. Step 5, " ", is not in the alphabet.')
    assert re.match(r'Rejected. It stops early, in state \d+. Expected: "-".', incomplete)


def test_machines_give_the_outputs_of_classify(page):
    Path("partial.dot").write_text(
        'digraph { __start0 -> p; p -> q [label="b/x"]; q -> r [label="a/y"]; r -> p [label="a/z"] }'
    )
    texts = list_texts("ab?", [""])
    with pytest.warns(UserWarning, match="no edge"):
        partial = dfalearn.load("partial.dot")
    for model in [partial, dfalearn.Moore("ab", [[0, 1], [2, 0], [1, 2]], ["x", "y", "z"])]:
        open_model(page, model)
        for result, response in zip(run_traces(page, *texts), classify_texts(model, texts), strict=True):
            outputs = response[1] if model.kind == "mealy" else [response[1]]
            names = ["unknown" if output is None else f'"{output}"' for output in outputs]
            assert result.split(". ")[0].split(" ")[1:] == names


def test_a_stochastic_mealy_machine_follows_its_likeliest_outputs(page):
    edges = 'p -> p [label="send/ack:0.9"]; p -> q [label="send/lost:0.1"]; q -> p [label="send/late:1.0"]'
    Path("link.dot").write_text(f"digraph {{ __start0 -> p; {edges} }}")
    Path("words.txt").write_text("send send\n")
    run_command("convert", "link.dot", "-o", "model.html", "-o", "link.json")
    assert run_command("classify", "link.json", "words.txt", "--kind", "mealy").split() == ["ack", "ack"]
    page.goto(Path("model.html").resolve().as_uri())
    assert run_traces(page, "send send")[0].startswith('Likeliest outputs: "ack" "ack".')
    assert page.locator(".traced > path").count() == 1


def test_a_detector_and_a_stochastic_model_show_only_the_path(page, root):
    normal, anomalous = (f"Order Pay Pick Invoice Ship {'Miss ' * count}Deliver" for count in (0, 20))
    open_model(page, dfalearn.learn(root / "examples" / "parcels.csv", kind="stochastic", effort=0))
    assert run_traces(page, normal)[0].startswith("Path only")
    detector = dfalearn.learn(root / "examples" / "parcels.csv", kind="detector")
    open_model(page, detector)
    assert [row.normal for row in classify_texts(detector, [normal, anomalous])] == [True, False]
    for result in run_traces(page, normal, anomalous):
        assert result.startswith("Path only, no verdict") and "It ends in state" in result
    assert re.search(r"×\d+, [\d.]+ (min|h|d)", page.text_content("#picture"))
    page.locator("[data-states='1']").dispatch_event("click")
    assert re.search(r"×\d+, [\d.]+ \w+ \(.* to .*\)", page.inner_text("#transitions"))


def test_the_slider_hides_rare_transitions_and_only_drawn_ones_are_marked(page):
    open_model(page, build_counted_dfa())
    assert page.locator("[data-states]").count() == 9
    page.fill("#level", "0")
    assert page.locator("[data-states]").count() == 5
    assert "89.1% of 101 cases" in page.inner_text("#caption")
    # "d" and "e" join the same states, and only "d" is drawn.
    for text, marked_count in [("abcd", 4), ("abce", 3)]:
        assert ("not drawn" in run_traces(page, text)[0]) == (marked_count == 3)
        assert page.locator(".traced > path").count() == marked_count

    page.goto("about:blank")
    page.go_back()
    assert (page.input_value("#level"), page.locator("[data-states]").count()) == ("0", 5)


def test_a_selected_state_has_the_paths_of_the_model(page):
    open_model(page, build_counted_dfa())
    page.fill("#search", "e")
    page.locator("#transitions button").click()
    page.locator("#transitions button").first.click()
    assert page.locator("#examples li").all_inner_texts() == ["abcd", "xyabcd", "abce"]
    assert "101 end here" in page.inner_text("#details") and "computed from the model" in page.inner_text("#details")
    assert page.locator(".traced > path").count() == 4


def test_it_pans_and_zooms_by_mouse_keyboard_and_touch(page):
    open_model(page, dfalearn.generate.tomita(4))
    initial_box = get_picture_box(page)
    page.mouse.move(600, 100)
    page.mouse.down()
    page.mouse.move(650, 120)
    page.mouse.up()
    page.keyboard.press("ArrowLeft")
    assert get_picture_box(page)["x"] == pytest.approx(initial_box["x"] + 50 + 80, abs=1)
    page.dispatch_event("#canvas", "wheel", {"deltaY": -500})
    page.keyboard.press("-")
    assert get_picture_box(page)["width"] == pytest.approx(initial_box["width"] * 2.718 / 1.25, rel=0.01)
    page.keyboard.press("0")
    assert get_picture_box(page) == pytest.approx(initial_box)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.inner_text("#details").startswith("State 0 accepts")

    session = page.context.new_cdp_session(page)
    for event_type, positions in [("touchStart", [400, 500]), ("touchMove", [400, 600]), ("touchEnd", [])]:
        points = [{"x": x, "y": 100, "id": index} for index, x in enumerate(positions)]
        session.send("Input.dispatchTouchEvent", {"type": event_type, "touchPoints": points})
    page.wait_for_function(
        f"() => document.getElementById('picture').getBoundingClientRect().width > {1.9 * initial_box['width']}"
    )


def test_long_names_are_readable_and_can_be_completed_and_found(page):
    inputs = ["SERVICE_REQUEST_AUTH", "SERVICE_REQUEST_CONNECTION"]
    transitions = [[(state + 1) % 14, state] for state in range(14)]
    open_model(page, dfalearn.Mealy(inputs, transitions, [[f"ACCEPTED_{state}", "DENIED"] for state in range(14)]))
    box, canvas = get_picture_box(page), page.locator("#canvas").bounding_box()
    assert get_font_size(page) >= 11 and box["width"] <= canvas["width"] + 1 and box["height"] <= canvas["height"] + 1
    assert page.locator("[data-states]").count() == 14

    page.fill("#word", "SERVICE_REQUEST_AUTH conn")
    page.keyboard.press("Enter")
    assert page.input_value("#word") == " ".join(inputs)
    page.fill("#search", "accepted_12")
    assert page.locator("#transitions li").all_inner_texts() == ["12 → 13: SERVICE_REQUEST_AUTH / ACCEPTED_12"]
    assert page.locator(".found > path").count() == 1

    page.set_viewport_size({"width": 400, "height": 680})
    page.reload()
    run_traces(page, f"{inputs[0]} {inputs[0]} UNKNOWN")
    box, font_size = page.locator("#result").bounding_box(), get_font_size(page)
    page.set_viewport_size(LAPTOP_VIEWPORT)
    assert box["x"] + box["width"] <= 400 and box["y"] + box["height"] <= 680 and font_size > 10.99


def test_names_stay_text(page):
    open_model(page, dfalearn.Mealy(MARKUP_NAMES, [[1, 0, 0, 0], [0, 1, 0, 1]], [MARKUP_NAMES, MARKUP_NAMES[::-1]]))
    assert MARKUP_NAMES[1] in run_traces(page, MARKUP_NAMES[1])[0]
    page.locator("[data-states='1']").dispatch_event("click")
    assert page.locator("#examples li").first.inner_text() == MARKUP_NAMES[0]
    assert (page.title(), page.locator("img").count()) == ("A Mealy machine of 2 states", 0)


def test_a_model_that_is_too_large_to_draw_has_a_page(page):
    open_model(page, dfalearn.generate.counter(205))
    assert run_traces(page, "1" * 205)[0].startswith("Accepted.")
