"""The templates of the page and of the picture. Whatever is put into them is escaped."""

from collections.abc import Iterable
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

_LANE_COLOURS = 8  # as in palette.css


def render(template: str, **values: object) -> Markup:
    return Markup(_environment().get_template(template).render(values))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("dae.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"number": "{:,}".format, "share": share, "code": _code, "lane": _lane, "spaced": _spaced}
    return environment


def share(fraction: float) -> str:
    """Only nothing is 0%."""
    return "<1%" if 0 < fraction <= 0.005 else f"{fraction:.0%}"


def _code(text: str) -> Markup:
    """The compiler's messages quote source between backticks. A user's own message may hold a stray one."""
    if text.count("`") % 2:
        return Markup.escape(text)
    parts = enumerate(text.split("`"))
    return Markup().join(Markup("<code>{}</code>").format(part) if n % 2 else part for n, part in parts)


def _lane(lane: int) -> str:
    return f"lane{lane % _LANE_COLOURS}"


def _spaced(numbers: Iterable[int]) -> str:
    return " ".join(map(str, numbers))
