"""Drives the console in headless Chromium, as a user would: by the words on the page."""

import contextlib
import json
import os
import shutil
from urllib.parse import urlsplit

from client import PATIENCE, wait_for
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--window-size=1400,1000",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]


def launch(folder):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in [*FLAGS, f"--user-data-dir={folder}"]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    driver.set_page_load_timeout(PATIENCE)
    return driver


class Page:
    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads
        self.roots, self.requests = [], []
        self.expected_statuses = set()
        downloads.mkdir()
        behaviour = {"behavior": "allow", "downloadPath": str(downloads)}
        driver.execute_cdp_cmd("Browser.setDownloadBehavior", behaviour)

    def open(self, server, view="", path="/"):
        self.driver.get("about:blank")
        if not self.roots:  # what the browser did before is not the console's doing
            self.driver.get_log("performance")
            self.driver.get_log("browser")
        self.roots.append(f"http://127.0.0.1:{server.port}{path}")
        self.driver.get(f"{self.roots[-1]}#{view}")
        self.find("h1")

    def close(self):
        """Fails on any error in the browser's console, which is where violations of the content
        security policy go too, and on any request that left the console's own address."""
        self.driver.get("about:blank")
        for entry in self.driver.get_log("browser"):
            expected = (f"status of {status} " for status in self.expected_statuses)
            assert any(words in entry["message"] for words in expected), entry
        for url in self.requested():
            assert url.startswith(tuple(self.roots)) or urlsplit(url).scheme == "blob", url

    def requested(self):
        for entry in self.driver.get_log("performance"):
            event = json.loads(entry["message"])["message"]
            if event["method"] == "Network.requestWillBeSent":
                self.requests.append(event["params"]["request"]["url"])
        return self.requests

    def script(self, source, *arguments):
        return self.driver.execute_script(source, *arguments)

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def find(self, selector):
        return wait_for(lambda: self.all(selector))[0]

    def texts(self, selector):
        return self.script(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector
        )

    def wait_for_text(self, selector, words):
        return wait_for(lambda: [text for text in self.texts(selector) if words in text])[0]

    def settle(self):
        wait_for(lambda: not self.all(".busy"))

    def curl(self, index=0):
        return self.texts(".curl pre")[index]

    def _named(self, selector, words):
        return self.script(
            "return [...document.querySelectorAll(arguments[0])]"
            ".filter(e => e.textContent === arguments[1] && e.checkVisibility())",
            selector,
            words,
        )

    def click(self, words):
        def clicked():
            try:
                found = self._named("button, a, summary", words)
                return found and not found[0].click()
            except StaleElementReferenceException:
                return False

        wait_for(clicked)

    def control(self, label, index=0):
        caption = wait_for(lambda: self._named("label > span", label))[index]
        return self.script("return arguments[0].parentElement.control", caption)

    def choose(self, label, words):
        options = self.control(label).find_elements(By.TAG_NAME, "option")
        next(option for option in options if option.get_property("text") == words).click()

    def type(self, label, text):
        """Into the last control so named: a column has a tick box before it has a field."""
        control = self.control(label, -1)
        control.clear()
        control.send_keys(text)

    def press(self, key):
        """Returns what has the focus then."""
        webdriver.ActionChains(self.driver).send_keys(getattr(Keys, key)).perform()
        return self.driver.switch_to.active_element

    @contextlib.contextmanager
    def on_dark_phone(self):
        command = self.driver.execute_cdp_cmd
        screen = {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": False}
        dark = {"name": "prefers-color-scheme", "value": "dark"}
        command("Emulation.setDeviceMetricsOverride", screen)
        command("Emulation.setEmulatedMedia", {"features": [dark]})
        try:
            yield
        finally:
            command("Emulation.clearDeviceMetricsOverride", {})
            command("Emulation.setEmulatedMedia", {"features": []})

    def paste(self, text):
        self.script(
            "const area = document.querySelector('textarea'); area.value = arguments[0];"
            "area.dispatchEvent(new Event('input'))",
            text,
        )

    def drop(self, name, text):
        self.script(
            "const dataTransfer = new DataTransfer();"
            "dataTransfer.items.add(new File([arguments[1]], arguments[0]));"
            "document.body.dispatchEvent(new DragEvent('drop', {dataTransfer, bubbles: true}))",
            name,
            text,
        )

    def confirm(self, agree=True):
        alert = self.driver.switch_to.alert
        alert.accept() if agree else alert.dismiss()

    def rows(self, label):
        """The cells of the table with this label."""
        return self.script(
            "return [...arguments[0].querySelectorAll('tbody tr')].map(row =>"
            " [...row.cells].map(cell => cell.textContent.replaceAll('\\u00a0', ' ')))",
            self.find(f'[role=region][aria-label="{label}"]'),
        )

    def facts(self):
        self.find(".facts")
        return dict(zip(self.texts("dt"), self.texts("dd"), strict=True))

    def plot(self, label):
        """The points of each series in the plot whose label starts so."""
        return self.script(
            "return Object.fromEntries(Chart.getChart(arguments[0]).data.datasets"
            ".map(set => [set.label, set.data.map(({x, y}) => [x, y])]))",
            self.find(f'canvas[aria-label^="{label}"]'),
        )

    def colour_at(self, label, x, y):
        """Red, green, blue and opacity at a point of a plot, in the units of its axes."""
        return self.script(
            "const [canvas, x, y] = arguments, {scales} = Chart.getChart(canvas);"
            "const copy = new OffscreenCanvas(1, 1).getContext('2d');"
            "copy.drawImage(canvas, -Math.round(scales.x.getPixelForValue(x)),"
            " -Math.round(scales.y.getPixelForValue(y)));"
            "return [...copy.getImageData(0, 0, 1, 1).data]",
            self.find(f'canvas[aria-label^="{label}"]'),
            x,
            y,
        )

    def download(self, words):
        self.click(words)
        [file] = wait_for(
            lambda: [
                file
                for file in self.downloads.iterdir()
                if file.suffix in (".csv", ".json") and file.stat().st_size
            ]
        )
        text = file.read_text("utf-8-sig")
        file.unlink()
        return text
