"""The report, in a real Chromium."""


def test_the_report_draws_every_chart_offline(page, command, tmp_path):
    assert command("run", "start", "real-sites", "--out", tmp_path)[0] == 0
    page.goto((tmp_path / "index.html").as_uri())
    page.locator("main").get_by_role("link", name="Real sites").click()
    page.wait_for_function("document.querySelectorAll('.chart .plot-container').length == 4")
    assert page.locator(".chart").first.locator(".js-fill").count() >= 6
    assert page.outside == []
