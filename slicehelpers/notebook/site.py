"""Build the notebooks' stored outputs into a static site that needs no network or JavaScript."""

import html
import re
from collections.abc import Sequence
from pathlib import Path

from latex2mathml.converter import convert
from nbconvert import HTMLExporter
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from pygments.formatters import HtmlFormatter

from slicehelpers.notebook.runner import read_notebook, strip_widgets

_STYLESHEET = Path(__file__).with_name("site.css")
_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="stylesheet" href="site.css">
</head>
<body>
<nav>{navigation}</nav>
<main>
{body}
</main>
</body>
</html>
"""
_WELCOME = (
    "<h1>Slice learning</h1><p>Predict a rare behaviour from the common ones. These pages show "
    "each notebook as it last ran; for the sliders, open the notebooks in JupyterLab.</p>"
)


class _MathMLRenderer(IPythonRenderer):
    def inline_math(self, body: str) -> str:
        return convert(body)

    def block_math(self, body: str) -> str:
        numbered = re.sub(r"\\tag\{(.*?)\}", r"\\qquad (\1)", body)
        return convert(numbered, display="block")


class _Exporter(HTMLExporter):
    def markdown2html(self, source: str) -> str:  # type: ignore[override]
        return _markdown(source)


def build_site(paths: Sequence[Path], out: Path) -> Path:
    """Write a page for each notebook and a contents page, whose path is returned."""
    out.mkdir(parents=True, exist_ok=True)
    style = _STYLESHEET.read_text(encoding="utf-8") + HtmlFormatter().get_style_defs(".highlight")
    (out / "site.css").write_text(style, encoding="utf-8")
    notebooks = {f"{path.stem}.html": read_notebook(path) for path in paths}
    openings = {page: _opening(notebook, page) for page, notebook in notebooks.items()}
    links = {page: f'<a href="{page}">{title}</a>' for page, (title, _) in openings.items()}
    navigation = " ".join(['<a href="index.html">Contents</a>', *links.values()])

    def write(page: str, title: str, body: str) -> Path:
        marked = navigation.replace(f'href="{page}"', f'href="{page}" aria-current="page"')
        text = _PAGE.format(title=title, navigation=marked, body=body)
        (out / page).write_text(text, encoding="utf-8")
        return out / page

    for page, notebook in notebooks.items():
        write(page, openings[page][0], _body(notebook))
    contents = (f"<h2>{links[page]}</h2>{question}" for page, (_, question) in openings.items())
    return write("index.html", "Slice learning", _WELCOME + "".join(contents))


def _markdown(source: str) -> str:
    linked = re.sub(r"\]\((\d\d_\w+)\.ipynb", r"](\1.html", source)
    renderer = _MathMLRenderer(escape=False, exclude_anchor_links=True)
    return str(MarkdownWithMath(renderer=renderer).render(linked))


def _opening(notebook: NotebookNode, page: str) -> tuple[str, str]:
    """Return the notebook's title, and its question as HTML."""
    title, question, *_ = f"{notebook.cells[0].source}\n\n".split("\n\n")
    if not title.startswith("# "):
        return html.escape(page), ""
    return html.escape(title[2:]), _markdown(question.replace("**", ""))


def _body(notebook: NotebookNode) -> str:
    strip_widgets(notebook, "Sliders and buttons appear here in JupyterLab.")
    exporter = _Exporter(
        template_name="basic", exclude_input_prompt=True, exclude_output_prompt=True
    )
    return exporter.from_notebook_node(notebook)[0]
