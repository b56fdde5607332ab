import shutil

import pytest
from report.reporting import TYPED, analysed, linear_table

QUIET = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def opened(browser):
    """Opens a report, and afterwards checks that it raised no error and asked for nothing."""
    page, faults, requests = browser.new_page(viewport={"width": 1280, "height": 800}), [], []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda request: requests.append(request.url))

    def open_report(report):
        page.goto((report.folder / "report.html").as_uri())
        return page

    yield open_report
    assert faults == []
    assert requests == [page.url.partition("#")[0]]
    page.close()


def dots_from_the_left(page, title):
    figure = page.locator(".response figure", has_text=title).first
    figure.scroll_into_view_if_needed()
    # Only the samples' dots are translucent and in a group.
    boxes = figure.locator("g[style*=opacity] > use").evaluate_all(
        "all => all.map(d => d.getBoundingClientRect().toJSON())"
    )
    return sorted((b["x"] + b["width"] / 2, b["y"] + b["height"] / 2) for b in boxes)


def test_hovering_over_each_point_names_its_sample_as_typed(opened, typed):
    page, names = opened(typed), []
    for dot in dots_from_the_left(page, "Predicted against reference"):
        page.mouse.move(*dot)
        names.append(page.locator("#tip").inner_text())
    by_reference = typed.table("predictions").sort_values("reference")["sample"].str.lstrip("'")
    assert names == list(by_reference)
    assert set(TYPED) <= set(names)
    page.mouse.move(1, 400)
    assert page.locator("#tip").is_hidden()


def test_every_candidate_is_listed_on_demand(opened, meat):
    ranking = opened(meat).locator("#response-2 details.ranking")
    ranking.locator("summary").click()
    ranking.locator("tr.chosen").wait_for()
    expected = meat.table("candidates").query("response == 'fat'")
    assert ranking.locator("td:nth-child(2)").all_inner_texts() == list(expected["steps"])


@pytest.mark.parametrize("name", ["meat", "typed", "classes"])
def test_no_lettering_overlaps_or_leaves_its_figure(opened, request, name):
    page = opened(request.getfixturevalue(name))
    clashes = page.evaluate(
        """() => [...document.querySelectorAll("svg")].flatMap((svg) => {
          const frame = svg.getBoundingClientRect();
          const texts = [...svg.querySelectorAll("text")];
          const boxes = texts.map((text) => text.getBoundingClientRect());
          // A box is taller than its letters.
          const meet = (a, b) => a.left < b.right && b.left < a.right
            && a.top + 5 < b.bottom && b.top + 5 < a.bottom;
          const leaves = (a) => a.left < frame.left - 1 || a.right > frame.right + 1
            || a.top < frame.top - 1 || a.bottom > frame.bottom + 1;
          return texts
            .filter((_, i) => leaves(boxes[i]) || boxes.slice(0, i).some((b) => meet(boxes[i], b)))
            .map((text) => text.textContent);
        })"""
    )
    assert clashes == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 1280


def test_many_responses_get_a_table_and_a_menu(opened, tmp_path):
    frame = linear_table(list("abc"))
    responses = {f"y{k}": frame["y"] + k * frame["c"] for k in range(7)}
    dataset = {"responses": list(responses), "ignore": "y"}
    page = opened(analysed(tmp_path, frame.assign(**responses), dataset, methods="mlr"))
    assert page.locator("main > .scroll a").all_inner_texts() == list(responses)
    page.locator("nav select").select_option(label="y5")
    assert 0 < page.locator("h2", has_text="y5").bounding_box()["y"] < 150
