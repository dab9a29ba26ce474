import shutil

import pytest


@pytest.fixture
def page(need):
    need("playwright")
    need("chromium", shutil.which("chromium") or "")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1300, "height": 9000})
        page.set_default_timeout(120_000)
        page.outside = []

        def only_local(route):
            if route.request.url.startswith(("file:", "http://127.0.0.1")):
                return route.continue_()
            page.outside.append(route.request.url)
            return route.abort()

        page.route("**/*", only_local)
        yield page
        browser.close()
