"""Runs the tests of the pages in one browser.

AICSIM=build/bin/aicsim python3 test/page/run.py chromium|firefox [OPTIONS OF UNITTEST]
"""

import importlib.util
import os
import shutil
import sys
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
# Each browser's names, its driver, and where to get them.
BROWSERS = {
    "chromium": (["chromium"], "chromedriver", "Debian's chromium and chromium-driver"),
    "firefox": (
        ["firefox-esr", "firefox"],
        "geckodriver",
        "Debian's firefox-esr and conda-forge's geckodriver",
    ),
}

browser, *options = sys.argv[1:]
names, driver_name, packages = BROWSERS[browser]
# .ci/run puts geckodriver in the build folder.
folders = f"{os.environ['PATH']}:{HERE.parents[1] / 'build/geckodriver/bin'}"
program: str | None = next(filter(None, [shutil.which(name) for name in names]), None)
driver = shutil.which(driver_name, path=folders)
if program and driver and importlib.util.find_spec("selenium"):
    os.environ.update(AICSIM_BROWSER=browser, AICSIM_BROWSER_PROGRAM=program, AICSIM_BROWSER_DRIVER=driver)
    unittest.main(module=None, argv=[sys.argv[0], "discover", "--start-directory", str(HERE), *options])
else:
    print(f"skipped: this needs python3-selenium, and {packages}")
