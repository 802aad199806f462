"""Runs the built aicsim in a scratch folder, and opens what it wrote in a headless browser."""

import atexit
import functools
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webdriver import WebDriver
from selenium.webdriver.remote.webelement import WebElement

REPOSITORY = Path(__file__).resolve().parents[2]
KERNELS = REPOSITORY / "kernels"
WINDOW = (1280, 720)  # a small laptop's

# Firefox's driver gives no access to the console, so each page collects its own errors.
CATCH_ERRORS = """<script>
  window.errors = [];
  addEventListener("error", (event) => errors.push(event.message));
  addEventListener("securitypolicyviolation", (event) => errors.push(event.blockedURI));
</script>"""

# Firefox hides the page's constants from the driver's scripts, so the code becomes a script of the page.
RUN_IN_PAGE = """
  const [code, ...rest] = arguments;
  const script = document.createElement("script");
  script.textContent = `window.testCode = function () {${code}};`;
  document.head.appendChild(script).remove();
  return window.testCode(...rest);
"""


def line_of(source: str, marker: str) -> int:
    return source[: source.index(marker)].count("\n") + 1


def start_chromium() -> WebDriver:
    options = webdriver.ChromeOptions()
    options.binary_location = os.environ["AICSIM_BROWSER_PROGRAM"]
    switches = "headless disable-gpu disable-quic disable-background-networking disable-component-update"
    for switch in switches.split():
        options.add_argument(f"--{switch}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # it does not start as root otherwise
    service = webdriver.chrome.service.Service(os.environ["AICSIM_BROWSER_DRIVER"])
    return webdriver.Chrome(service=service, options=options)


def start_firefox() -> WebDriver:
    options = webdriver.FirefoxOptions()
    options.binary_location = os.environ["AICSIM_BROWSER_PROGRAM"]
    options.add_argument("-headless")
    service = webdriver.firefox.service.Service(os.environ["AICSIM_BROWSER_DRIVER"], log_path=os.devnull)
    return webdriver.Firefox(service=service, options=options)


@functools.cache
def shared_browser() -> WebDriver:
    """Starts the browser that run.py has chosen, once for all tests."""
    driver = {"chromium": start_chromium, "firefox": start_firefox}[os.environ["AICSIM_BROWSER"]]()
    atexit.register(driver.quit)
    driver.set_window_size(*WINDOW)
    frame = driver.execute_script("return [outerWidth - innerWidth, outerHeight - innerHeight]")
    driver.set_window_size(WINDOW[0] + frame[0], WINDOW[1] + frame[1])
    return driver


class BrowserTest(unittest.TestCase):
    """A test also fails if the page's scripts threw an error, or it tried to load anything."""

    def setUp(self) -> None:
        self.driver = shared_browser()
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def tearDown(self) -> None:
        self.assertEqual(self.script("return errors"), [])

    def open(self, command: str, *words: str | Path, status: int = 0) -> None:
        """Runs `aicsim COMMAND WORDS...`, which also leaves report.json, and opens its page."""
        outputs = ["--html", "page.html", "--report", "report.json"]
        result = subprocess.run(
            [os.environ["AICSIM"], command, *outputs, *words], cwd=self.folder, capture_output=True, text=True
        )
        self.assertEqual(result.returncode, status, result.stderr)
        self.load(self.folder / "page.html")

    def read(self, name: str) -> Any:
        return json.loads((self.folder / name).read_text())

    def load(self, page: Path) -> None:
        page.write_text(page.read_text().replace("<title>", CATCH_ERRORS + "<title>", 1))
        self.driver.get(page.as_uri())

    def script(self, code: str, *arguments: object) -> Any:
        """Runs the body of a function, once the page has drawn what it had pending."""
        self.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
        return self.driver.execute_script(RUN_IN_PAGE, code, *arguments)

    def find(self, selector: str) -> WebElement:
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def find_all(self, selector: str) -> list[WebElement]:
        return list(self.driver.find_elements(By.CSS_SELECTOR, selector))

    def texts(self, selector: str) -> list[str]:
        code = "return [...document.querySelectorAll(arguments[0])].map((node) => node.textContent)"
        return list(self.script(code, selector))

    def is_on_screen(self, selector: str) -> bool:
        """Whether nothing hides or clips the left end of the element's top and bottom."""
        code = """
          const node = document.querySelector(arguments[0]);
          const { left, top, bottom } = node.getBoundingClientRect();
          return [top + 2, bottom - 2].every((y) => node.contains(document.elementFromPoint(left + 4, y)));
        """
        return bool(self.script(code, selector))

    def choose(self, selector: str, index: int) -> None:
        self.find_all(f"{selector} option")[index].click()

    def press(self, *keys: str) -> None:
        ActionChains(self.driver).send_keys(*keys).perform()

    def turn_wheel(self, x: int, y: int, pixels: int) -> None:
        ActionChains(self.driver).scroll_from_origin(ScrollOrigin.from_viewport(x, y), 0, pixels).perform()

    def click_at(self, x: int, y: int, twice: bool = False) -> None:
        actions = ActionChains(self.driver, duration=0)
        pointer = actions.w3c_actions.pointer_action.move_to_location(x, y)
        (pointer.double_click if twice else pointer.click)()
        actions.perform()
