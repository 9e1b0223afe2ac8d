"""The page of a comparison, in the browser."""

from playwitness.batch.comparison import compare, samples
from playwitness.batch.comparison_files import PAGE, write_comparison
from tests.support.records import record

NAMES = ["通义千问" * 12, '<b>"bold"</b>', "long-" * 30]


def test_the_chart_is_to_scale_has_words_and_fits_a_phone(visit, tmp_path):
    results = [
        record(f"g{m}{n}", "accept" if n > m else "inconclusive", model=name, variant=str(n))
        for m, name in enumerate(NAMES)
        for n in range(4)
    ]
    found = samples({"out": [*results, record("s", model="quiet", mode="shadow")]}, "model")
    write_comparison(tmp_path, compare(found, "model"), found)
    page = visit(tmp_path / PAGE, 390)
    chart = page.get_by_role(
        "img", name='<b>"bold"</b>: 50.0% accepted, 95% interval 15.0% to 85.0%'
    )
    assert chart.locator("circle").get_attribute("cx") == "50.00%"
    assert chart.locator(".inconclusive").get_attribute("x") == "50.00%"
    assert page.get_by_text("Shadow runs only").count() == 1
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.locator("[data-first]:visible").count() == 3
    page.select_option("#group", NAMES[1])
    assert page.locator("[data-first]:visible").count() == 2
