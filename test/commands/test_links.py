"""The links between the Markdown pages."""

import re
import unittest
from pathlib import Path

from workspace import REPOSITORY


def prose_of(page: Path) -> str:
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors_of(page: Path) -> list[str]:
    """As GitHub makes them of the headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def local_links_of(page: Path) -> list[str]:
    outside_code = re.sub(r"`[^`]*`", "", prose_of(page))
    return re.findall(r"\]\((?!\w+:)([^)]+)\)", outside_code)


class Links(unittest.TestCase):
    def test_each_leads_to_a_file_and_a_heading(self) -> None:
        patterns = ["*.md", "docs/**/*.md", "kernels/**/*.md", "traces/*.md"]
        pages = [page for pattern in patterns for page in REPOSITORY.glob(pattern)]
        links = [(page, link) for page in pages for link in local_links_of(page)]
        self.assertIn((REPOSITORY / "README.md", "docs/guide/tutorial.md"), links)
        for page, link in links:
            with self.subTest(page=page.name, link=link):
                name, _, anchor = link.partition("#")
                target = page.parent / name if name else page
                self.assertTrue(target.exists())
                if anchor:
                    self.assertIn(anchor, anchors_of(target))
