import shutil
import subprocess
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import yaml
from report.reporting import TYPED, analysed, linear_table, report_of

import plsflow
from plsflow import storage
from plsflow.report.overview import write_index
from plsflow.results import Results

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
    """Opens a report, and afterwards checks that it raised no error and stayed in its folder."""
    page, faults, requests = browser.new_page(viewport={"width": 1280, "height": 800}), [], []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda request: requests.append(request.url))

    def open_report(report):
        page.goto((report.folder / "report.html").as_uri())
        return page

    yield open_report
    assert faults == []
    address = page.url.partition("#")[0]
    assert requests == [address, address.replace("report.html", "figures/data-as-read.svg")]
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


def test_a_click_on_a_point_marks_that_sample_in_every_figure(opened, meat):
    page = opened(meat)
    page.mouse.click(*dots_from_the_left(page, "Predicted against reference")[0])
    rows = meat.table("predictions")
    driest = rows.loc[rows.query("response == 'moisture'")["reference"].idxmin(), "sample"]
    fat = rows.query("response == 'fat' and sample == @driest").iloc[0]
    panel = page.locator("#selection")
    assert panel.locator("h4").inner_text().startswith(f"{driest} (")
    assert f"fat (%): reference {fat['reference']:#.4g}" in panel.inner_text()
    assert len(panel.locator("polyline").get_attribute("points").split()) == 100
    for title in ("PCA scores", "Residuals", "T² against Q"):
        for svg in page.get_by_role("img", name=title, exact=True).all():
            svg.locator(".mark").hover(force=True)
            assert str(driest) in page.locator("#tip").inner_text().split("\n")


def test_the_copied_lines_leave_the_samples_out_of_a_rerun(opened, tmp_path):
    frame = linear_table(list("abc"), rows=60)
    odd = ['no: "1"', "007"]
    frame.loc[[3, 8], "sample"] = odd
    frame.loc[[3, 8], "y"] += 0.8
    dataset = {"responses": "y", "id": "sample", "exclude": {"s20": "spilled"}}
    page = opened(analysed(tmp_path, frame, dataset, methods="mlr", average=False, screen=False))
    for name in odd:
        page.locator(".unusual").get_by_role("button", name=name).press("Enter")
        assert name in page.locator("tr.selected").inner_text()
        page.locator("#reason").fill("vial #2: cracked")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.locator("#copy").click()
    page.get_by_role("button", name="Copied").wait_for()
    lines = page.evaluate("navigator.clipboard.readText()")
    config = yaml.safe_load("datasets:\n  mine:\n    responses: y\n    id: sample\n" + lines)
    rerun = plsflow.calibrate(tmp_path / "data.csv", **config["datasets"]["mine"], average=False)
    left_out = rerun.predictions.query("set == 'excluded'").set_index("sample")["status"]
    assert dict(left_out) == {"s20": "spilled"} | dict.fromkeys(odd, "vial #2: cracked")
    assert rerun.summary["samples"]["train"] == 57


def test_the_copied_lines_can_leave_a_sample_out_of_one_response(opened, tmp_path):
    frame = linear_table(list("abc"), rows=60)
    frame['z: "1"'] = frame["y"] + frame["c"]
    frame.loc[3, "y"] += 0.8
    responses = ["y", 'z: "1"']
    dataset = {"responses": responses, "exclude": {"s3": {responses[1]: "old"}, "s9": ["y"]}}
    page = opened(analysed(tmp_path, frame, dataset, methods="mlr", average=False, screen=False))
    page.locator("#response-1 .unusual").get_by_role("button", name="s3", exact=True).click()
    only = page.get_by_role("group", name="Only for")
    assert only.get_by_label(responses[1]).is_checked() and page.locator("#leave-out").is_checked()
    only.get_by_label(responses[1]).uncheck()
    assert "s3" not in page.locator("textarea").input_value()
    page.locator("#reason").fill("mistyped")
    only.get_by_label("y", exact=True).check()
    keys = yaml.safe_load(page.locator("textarea").input_value())
    rerun = plsflow.calibrate(tmp_path / "data.csv", responses=responses, **keys, methods="mlr")
    left_out = rerun.predictions.query("set == 'excluded'")[["sample", "response", "status"]]
    assert left_out.to_numpy().tolist() == [["s3", "y", "mistyped"], ["s9", "y", ""]]


def test_the_keyboard_walks_a_figures_points_and_selects_one(opened, typed):
    page = opened(typed)
    figure = page.get_by_role("img", name="Predicted against reference", exact=True)
    second = typed.run.predictions.sort_values("reference")["sample"].iloc[1]
    figure.focus()
    for key in ("ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    assert page.locator("#tip").inner_text() == second
    for key in ("Enter", "Tab", "Tab", "Space"):
        page.keyboard.press(key)
    assert yaml.safe_load(page.locator("textarea").input_value()) == {"exclude": {second: ""}}
    page.keyboard.press("Escape")
    assert page.locator(".mark").count() == 0
    assert figure.evaluate("svg => svg === document.activeElement")


def test_every_candidate_is_listed_on_demand(opened, meat):
    ranking = opened(meat).locator("#response-2 details.ranking")
    ranking.locator("summary").click()
    ranking.locator("tr.chosen").wait_for()
    expected = meat.table("candidates").query("response == 'fat'")
    assert ranking.locator("td:nth-child(2)").all_inner_texts() == list(expected["steps"])


def test_candidates_are_sorted_and_filtered(opened, meat):
    ranking = opened(meat).locator("#response-2 details.ranking")
    ranking.locator("summary").press("Enter")
    ranking.get_by_role("searchbox").fill("SAVGOL pcr")
    counts, heading = (
        ranking.locator("tr:visible td:nth-child(4)"),
        ranking.get_by_text("Components"),
    )
    heading.press("Enter")
    assert counts.all_inner_texts() == [str(count) for count in range(1, 13)]
    heading.press("Enter")
    assert counts.all_inner_texts() == [str(count) for count in range(12, 0, -1)]


def test_files_are_linked_only_where_they_are(opened, browser, classes, tmp_path):
    page = opened(classes)
    page.get_by_role("link", name="predictions.csv").wait_for()
    links = "all => all.map(a => a.getAttribute('href')).filter(href => href[0] != '#')"
    files = page.locator("a[href]").evaluate_all(links)
    assert len(files) > 12
    assert all((classes.folder / file).exists() for file in files)
    shutil.copy(classes.folder / "report.html", tmp_path)
    alone = browser.new_page()
    alone.goto((tmp_path / "report.html").as_uri(), wait_until="networkidle")
    assert alone.locator("a[href]").evaluate_all(links) == []
    assert alone.locator(".file:visible").count() == 0
    alone.close()


@pytest.mark.parametrize("name", ["meat", "typed", "classes"])
def test_no_lettering_overlaps_or_leaves_its_figure(opened, request, name):
    page = opened(request.getfixturevalue(name))
    clashes = page.evaluate(
        """() => [...document.querySelectorAll("figure svg")].flatMap((svg) => {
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
    assert page.locator(".overview a.typed").all_inner_texts() == list(responses)
    page.locator("nav select").select_option(label="y5")
    assert 0 < page.locator("h2", has_text="y5").bounding_box()["y"] < 150


def test_on_a_phone_the_lettering_can_be_read_and_the_errors_are_in_view(
    opened, browser, meat, tmp_path
):
    page, phone = opened(meat), {"width": 390, "height": 800}
    page.set_viewport_size(phone)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    sizes = page.locator("figure text").evaluate_all(
        """all => all.map(text => parseFloat(getComputedStyle(text).fontSize)
          * text.ownerSVGElement.getScreenCTM().a)"""
    )
    assert min(sizes) > 9 and np.median(sizes) > 11
    assert page.locator("figure svg[role=img]:not([aria-label=''])").count() == len(meat.figures)
    write_index({"meat": meat.summary}, {"meat": "meat"}, tmp_path / "index.html")
    index = browser.new_page(viewport=phone)
    index.goto((tmp_path / "index.html").as_uri())
    ends = index.locator("td.n").evaluate_all(
        "all => all.map(c => c.getBoundingClientRect().right)"
    )
    index.close()
    assert len(ends) == 3 * 7 and 0 < min(ends) <= max(ends) <= 390


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
def test_a_printed_table_has_its_heading_on_every_page(opened, meat, tmp_path):
    page = opened(meat)
    page.locator(".ranking summary").first.click()
    page.locator(".ranking tr.chosen").wait_for()
    # Only the long table is printed, and its rows are made tall enough to need several pages.
    alone = "main :not(.ranking[open], .ranking[open] *, :has(.ranking[open])) { display: none }"
    page.add_style_tag(content=alone + " td { height: 3cm }")
    page.pdf(path=tmp_path / "report.pdf", format="A4", page_ranges="1-4")
    printed = subprocess.check_output(["pdftotext", tmp_path / "report.pdf", "-"], text=True)
    assert ["Preprocessing" in own for own in printed.split("\f")[:4]] == [True] * 4


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
def test_every_cell_of_every_table_reaches_the_paper(opened, tmp_path):
    frame = linear_table([f"a_long_name_{k}" for k in range(12)], rows=84)
    codes = np.arange(84) % 14
    frame.iloc[:, :12] += 6 * np.eye(14)[codes, :12]
    frame["kind"] = [f"variety_{code}" for code in codes]
    recipes = {"plain": [], "unit": ["autoscale"], "half": ["pareto"]}
    keys = {"recipes": recipes, "methods": "pls", "average": False, "max_components": 12}
    report = analysed(tmp_path, frame, {"responses": ["y", "kind"]}, {"permutations": 0}, **keys)
    page = opened(report)
    page.locator(".ranking summary").first.click()
    page.locator(".ranking tr.chosen").wait_for()
    # Without the figures and the prose, no other text can stand in for a lost cell.
    page.add_style_tag(content="figure, p, dl, pre, ul { display: none }")
    page.pdf(path=tmp_path / "report.pdf", format="A4")
    printed = subprocess.check_output(
        ["pdftotext", "-raw", tmp_path / "report.pdf", "-"], text=True
    )
    page.evaluate(
        "for (const own of document.querySelectorAll('details:not(.ranking)')) own.open = true"
    )
    cells = page.locator("td:visible, th:visible").all_inner_texts()
    assert len(cells) > 1500

    def characters(text):
        return Counter("".join(text.split()))

    assert characters("".join(cells)) - characters(printed) == Counter()
    numbers = Counter(word for cell in cells for word in cell.split() if "." in word)
    assert numbers - Counter(printed.split()) == Counter()


@pytest.mark.parametrize("held_cells", [0, 10_000])
def test_stored_results_of_repeated_scans_offer_to_exclude_their_shared_id(
    opened, tmp_path, monkeypatch, held_cells
):
    monkeypatch.setattr("plsflow.stages.select.overview._HELD_CELLS", held_cells)
    frame = linear_table([str(900 + 2 * k) for k in range(12)], rows=24)
    frame["sample"] = [f"lot{row // 2}" for row in range(24)]
    frame.drop(columns="y").to_csv(tmp_path / "scans.csv", index=False)
    run = plsflow.calibrate(tmp_path / "scans.csv", id="sample", recipes={"plain": []})
    storage.save(run.results, tmp_path / "results.nc", {})
    stored = replace(run, results=Results.load(tmp_path / "results.nc"))
    page = opened(report_of(stored, tmp_path / "out"))
    page.get_by_role("img", name="PCA scores").press("ArrowRight")
    page.keyboard.press("Enter")
    assert page.locator("#selection polyline").count() == bool(held_cells)
    page.get_by_label("Leave out every row of").check()
    [name] = yaml.safe_load(page.locator("textarea").input_value())["exclude"]
    assert name in set(frame["sample"])
    assert page.locator("#selection h4").inner_text().startswith(name)
