"""The HTML report, in a real browser."""

import shutil
from pathlib import Path

import pytest
from harness import graphbloat, query, rendered, watch, write
from hostile import HOSTILE, watch_hostile_job
from playwright.sync_api import sync_playwright

pytestmark = pytest.mark.browser

HEIGHT = 1000  # of a chart's own coordinates


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "chromium is missing: 'make test' installs it"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_report(browser):
    """Opens the capture's page, and in the end checks that it was silent and loaded nothing."""
    noises = []

    def open_page(**options):
        path = Path("report.html").resolve()
        path.write_text(rendered("html"))
        page = browser.new_page(**options)
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda noise: noises.append(noise))
        page.on("request", lambda sent: sent.url == path.as_uri() or noises.append(sent.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    assert noises == []


def points(shape):
    return shape.evaluate("shape => [...shape.points].map(point => [point.x, point.y])")


def column(page, table, number):
    return page.locator(f"#{table} tbody td:nth-child({number})").all_inner_texts()


def test_the_charts_have_the_captures_points(open_report, habits):
    watch(habits, "bloat", 399)
    page = open_report()
    assert page.locator("#live text.y").all_text_contents()[-1] == "400"
    top = points(page.locator("#live polygon").first)[1:-1]
    ((begin, end),) = query("SELECT min(opened_ns), last_event_ns FROM graphs, processes")
    slices = [
        int((time - begin) / (end - begin) * 300) for (time,) in query("SELECT time_ns FROM births")
    ]
    live = [sum(born <= index for born in slices) for index in range(300)]
    assert [x for x, _ in top] == list(range(300))
    assert [y for _, y in top] == pytest.approx(
        [HEIGHT * (1 - count / 400) for count in live], abs=0.5
    )

    busy = {
        int((time - begin) / (end - begin) * 300) for (time,) in query("SELECT begin_ns FROM runs")
    }
    for chart in ("prepare", "execute"):
        assert [x for x, _ in points(page.locator(f"#{chart} polyline"))] == sorted(busy)
    ((slowest,),) = query("SELECT begin_ns FROM runs ORDER BY execute_ns DESC LIMIT 1")
    curve = dict(points(page.locator("#execute polyline")))
    assert curve[int((slowest - begin) / (end - begin) * 300)] == min(curve.values())
    bars = page.locator("#histogram rect title").all_text_contents()
    assert sum(int(bar.split()[0]) for bar in bars) == 399
    assert page.locator("#live line.first-run").count() == 1


def test_tables_sort_by_value_with_the_mouse_or_the_keyboard(open_report, binding):
    watch_hostile_job()
    page = open_report()
    units = page.locator("#lines").get_by_role("button", name="Nodes")
    units.click()
    assert column(page, "lines", 3) == ["40", "20", "1", "1"]
    units.press("Enter")
    assert column(page, "lines", 3) == ["1", "1", "20", "40"]
    assert page.locator("#lines th[aria-sort]").get_attribute("aria-sort") == "ascending"
    page.locator("#ops").get_by_role("button", name="Op type").dblclick()
    assert column(page, "ops", 1) == ["Const", "Add"]


def test_hostile_text_stays_text_and_fits_a_narrow_window_with_no_script(open_report, binding):
    watch_hostile_job()
    page = open_report(java_script_enabled=False, viewport={"width": 360, "height": 700})
    assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
    assert HOSTILE.partition("\x1b")[0] in page.locator("article .where").first.inner_text()
    assert "</script><img src=x" in page.locator("main").inner_text()
    assert page.locator("#live svg").first.is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_light_and_dark_differ_and_an_empty_capture_has_a_page(open_report):
    watch("true")
    pages = [open_report(color_scheme=scheme) for scheme in ("light", "dark")]
    assert len({page.evaluate("getComputedStyle(document.body).background") for page in pages}) == 2
    assert "no supported runtime" in pages[0].locator("header").inner_text()


def test_a_long_job_has_a_small_page(habits):
    assert graphbloat("run", "--html", "report.html", habits, "healthy", 1_000_000).returncode == 0
    assert Path("report.html").stat().st_size < 100_000
    assert "1,000,000" in Path("report.html").read_text()


@pytest.mark.torch
def test_the_flame_graph_zooms_and_searches_and_a_modules_name_stays_text(open_report, python):
    name = "</script><img src=x onerror=alert(1)>"
    source = f"""\
        import torch
        model = torch.nn.Sequential()
        model.add_module({name!r}, torch.nn.Linear(4, 4))
        def few(x):
            return x.exp()  # {name}
        def many(x):
            return x.sin().cos().tanh()
        for _ in range(10):
            x = few(model(torch.ones(2, 4)))
            many(x).backward(torch.ones(2, 4))
        """
    watch(python, write("job.py", source))
    page = open_report(viewport={"width": 360, "height": 700})
    assert column(page, "modules", 1) == ["Sequential", f"{name} (Linear)"]
    assert page.locator("#steps polygon").count() == 5
    bars, status = page.locator(".flames button"), page.locator("#flame [role=status]")

    def share_of(text):
        return bars.filter(has_text=text).first.evaluate("bar => parseFloat(bar.style.width)")

    page.get_by_label("Width").select_option(label="Autograd nodes")
    assert (share_of("many job.py:7"), share_of("few job.py:5")) == (
        50,
        pytest.approx(100 / 6, 0.01),
    )
    assert name in bars.filter(has_text="few job.py:5").inner_text()
    page.get_by_label("Search").fill("X.EXP")
    assert (page.locator(".flames .match").count(), status.inner_text()) == (
        1,
        "Matches: 10, 16.7%",
    )
    bars.filter(has_text="few job.py:5").click()
    assert (share_of("few job.py:5"), bars.filter(has_text="many").count()) == (100, 0)
    bars.filter(has_text="the whole job").press("Enter")
    assert share_of("many job.py:7") == 50

    assert bars.filter(has_text="linear.py").count() == 0
    page.get_by_label("Hide library frames").uncheck()
    assert share_of("linear.py") == pytest.approx(100 / 3, 0.01)
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
