"""A sweep's points and their Pareto front, as a picture."""

import io
from collections import defaultdict

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from dae.report.sweep import RESOURCES, SweepReport, undominated

_FRONT, _BEATEN = "tab:blue", "tab:gray"
_MOST_LABELS = 3  # at one place
_LOG_RATIO = 10  # cycles that span more than this get a logarithmic axis


def draw(report: SweepReport) -> Figure:
    """Cycles against LUTs, and against each other resource in which the points differ. Some point has an area."""
    areas = [point.area for point in report.points if point.area]
    shown = [name for name in RESOURCES if name == "luts" or len({getattr(area, name) for area in areas}) > 1]
    figure = Figure(figsize=(max(6.4, 4 * len(shown)), 4.5), dpi=120, layout="constrained")
    panels = figure.subplots(1, len(shown), sharey=True, squeeze=False)[0]
    for axes, resource in zip(panels, shown, strict=True):
        _draw_panel(axes, report, resource)
    _scale_cycles(panels[0], [point.cycles for point in report.points if point.area and point.cycles])
    figure.suptitle(f"{report.kernel}: cycles against area on a Xilinx 7-series")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    return figure


def png(figure: Figure) -> bytes:
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()


def _draw_panel(axes: Axes, report: SweepReport, resource: str) -> None:
    front: defaultdict[tuple[int, int], list[str]] = defaultdict(list)
    beaten = []
    for k, point in enumerate(report.points):
        if point.area and point.cycles:
            place = getattr(point.area, resource), point.cycles
            if report.on_front[k]:
                front[place].append(str(k + 1))
            else:
                beaten.append(place)
    steps = sorted(place for place, best in zip(front, undominated(list(front)), strict=True) if best)
    axes.step(*zip(*steps, strict=True), where="post", color=_FRONT, alpha=0.4, label="fewest cycles for the area")
    if beaten:
        axes.plot(*zip(*beaten, strict=True), "o", color=_BEATEN, fillstyle="none", label="beaten")
    axes.plot(*zip(*front, strict=True), "o", color=_FRONT, label="on the front")
    for place, numbers in front.items():
        label = ",".join(numbers[:_MOST_LABELS]) + "…" * (len(numbers) > _MOST_LABELS)
        axes.annotate(label, place, xytext=(4, 4), textcoords="offset points", fontsize="small")
    axes.set_xlabel(RESOURCES[resource])
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.margins(0.12)
    axes.grid(alpha=0.25)


def _scale_cycles(axes: Axes, cycles: list[int]) -> None:
    axes.set_ylabel("cycles")
    if max(cycles) > _LOG_RATIO * min(cycles):
        axes.set_yscale("log")
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.yaxis.set_minor_formatter(NullFormatter())
    else:
        axes.yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter("{x:,.0f}")
