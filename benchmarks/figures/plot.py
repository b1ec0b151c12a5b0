"""Cycles against latency, in a panel for each compared kernel."""

import io

from matplotlib import rc_context
from matplotlib.figure import Figure

from benchmarks.figures.contest import MANY_MULTIPLIERS, OURS, Entrant
from benchmarks.figures.measurements import LATENCIES

_LINES = {
    OURS: ("#1763c7", "o-"),
    MANY_MULTIPLIERS: ("#1763c7", "o:"),
    "streamed": ("#0d7554", "^--"),
    "copied": ("#d07000", "s--"),
    "plain": ("#777777", "x--"),
}


def plot_svg(entrants: list[Entrant]) -> str:
    """The same figures give the same text."""
    cases = list(dict.fromkeys(each.case for each in entrants))
    figure = Figure(figsize=(10, 3.6), layout="constrained")
    panels = dict(zip(cases, figure.subplots(1, len(cases), sharey=True, squeeze=False)[0], strict=True))
    for each in entrants:
        colour, style = _LINES[each.design]
        weight = 1.2 if each.ideal is None else 2.2
        panels[each.case].loglog(LATENCIES, each.cycles, style, color=colour, label=each.label, lw=weight, ms=4)
    for case, axes in panels.items():
        axes.set(title=case, xlabel="memory latency")
        axes.set_xticks(LATENCIES, map(str, LATENCIES))
        axes.minorticks_off()
        axes.grid(alpha=0.25)
    first = panels[cases[0]]
    first.set_ylabel("cycles, over AXI4")
    first.yaxis.set_major_formatter("{x:,.0f}")
    figure.legend(*first.get_legend_handles_labels(), loc="outside lower center", ncols=len(_LINES), frameon=False)
    with rc_context({"svg.hashsalt": "dae", "svg.fonttype": "none"}), io.StringIO() as text:
        figure.savefig(text, format="svg", metadata={"Date": None, "Creator": None})
        return text.getvalue()
