"""A browser for the console's tests."""

import pytest


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    import browser  # only these tests need Selenium

    driver = browser.launch(tmp_path_factory.mktemp("profile"))
    yield driver
    driver.quit()


@pytest.fixture
def page(chromium, start, tmp_path):
    """It asks for start, so that it closes before the test's own daemons stop."""
    import browser

    opened = browser.Page(chromium, tmp_path / "downloads")
    yield opened
    opened.close()
