"""The manual's pages, and the blocks, code spans and links in them."""

import re
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@dataclass(frozen=True)
class Block:
    page: Path
    line: int  # of the opening fence, from 1
    language: str
    text: str

    @property
    def place(self):
        return f"{self.page.name}:{self.line}"

    @property
    def file_name(self):
        """A first line such as `# spmv.py` tells the reader to save the block."""
        named = re.match(r"# ([\w-]+\.\w+)\n", self.text)
        return named and named[1]


def _tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def _inline(page):
    return [child for token in _tokens(page) for child in token.children or ()]


def blocks(page):
    """An indented block counts too. It has no language, so nothing will accept it."""
    code = (token for token in _tokens(page) if token.type in ("fence", "code_block"))
    return [Block(page, token.map[0] + 1, token.info.strip(), token.content) for token in code]


def code_spans(page):
    return [token.content for token in _inline(page) if token.type == "code_inline"]


def links(page):
    return [
        token.attrs.get("href") or token.attrs["src"] for token in _inline(page) if token.type in ("link_open", "image")
    ]


def anchors(page):
    tokens = _tokens(page)
    headings = [tokens[k + 1].content for k, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def rewrite(page, texts):
    """Gives each block in `texts` its new text."""
    lines = page.read_text(encoding="utf-8").splitlines(keepends=True)
    for block in sorted(texts, key=lambda block: -block.line):
        lines[block.line : block.line + block.text.count("\n")] = [texts[block]]
    page.write_text("".join(lines), encoding="utf-8")
