"""Every relative link in the README and the manual leads to a file, and to a heading in it."""

import re
import tempfile
import unittest
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """As GitHub makes them: a repeated heading gets a number."""
    seen = Counter()
    for heading in re.findall(r"^#+ (.*)", prose(page), re.MULTILINE):
        name = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
        yield f"{name}-{seen[name]}" if seen[name] else name
        seen[name] += 1


def links(page):
    """Yields each link as it is written, with its file and its anchor."""
    for link in re.findall(r"\]\(([^)\s]+)\)", prose(page)):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            yield link, (page.parent / path).resolve() if path else page, anchor


def broken_links(page):
    return [link for link, target, anchor in links(page)
            if not target.exists() or anchor and anchor not in anchors(target)]


class LinksTest(unittest.TestCase):
    def test_no_link_is_broken(self):
        broken = {str(page.relative_to(ROOT)): broken_links(page) for page in PAGES}
        self.assertEqual({page: found for page, found in broken.items() if found}, {})

    def test_the_readme_leads_to_every_page(self):
        reached = {target for _, target, _ in links(PAGES[0])}
        self.assertEqual([page.name for page in PAGES[1:] if page not in reached], [])

    def test_a_broken_link_is_noticed(self):
        page = Path(self.enterContext(tempfile.TemporaryDirectory()), "a.md")
        page.write_text("# `--a` b\n```sh\n# c\n```\n[1](#--a-b) [2](a.md#c) [3](b.md)\n")
        self.assertEqual(broken_links(page), ["a.md#c", "b.md"])
