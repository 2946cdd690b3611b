"""The pages of the manual, as blocks of code, links and headings."""

import re
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[2]


class Block(NamedTuple):
    place: str
    # Empty for a block that is indented.
    language: str
    text: str
    # The text of an HTML comment just before it.
    note: str

    @property
    def file(self):
        """The name in a first line such as `// layer.mlir`."""
        named = re.match(r"(?://|#|/\*) ([\w-]+\.\w+)(?: \*/)?\n", self.text)
        return named and named[1]

    @property
    def is_example(self):
        return not self.note.startswith(("shows ", "not run: "))


class Page:
    def __init__(self, path):
        self.path, self.blocks, self.links, self.anchors = path, [], [], set()
        tokens = MarkdownIt().enable("table").parse(path.read_text())
        for before, token in zip(tokens, tokens[1:], strict=False):
            if token.type in ("fence", "code_block"):
                note = re.fullmatch(r"<!-- (.*) -->\n", before.content)
                place = f"{path.name}:{token.map[0] + 1}"
                self.blocks.append(
                    Block(place, token.info, token.content, note[1] if note else "")
                )
            if before.type == "heading_open":
                title = re.sub(r"[^\w -]", "", token.content.lower())
                self.anchors.add(title.replace(" ", "-"))
            for child in token.children or []:
                if target := child.attrs.get("href", child.attrs.get("src")):
                    self.links.append(target)


PAGES = {
    path: Page(path) for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}
