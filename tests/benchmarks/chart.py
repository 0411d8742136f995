"""Draws the chart of `docs/benchmarks.md` from the medians of the scoreboard's runs.

PYTHONPATH=tests python -m benchmarks.scoreboard speed --who warmdex,semble --json TREE >> FIGURES  # for each run
python tests/benchmarks/chart.py FIGURES docs/speed.svg
"""

import json
import sys
from pathlib import Path
from statistics import median

from matplotlib import rc_context
from matplotlib.figure import Figure

ROWS = {
    "cold_handshake_s": ("Tools listed, nothing running", "s"),
    "cold_searchable_s": ("First index searchable", "s"),
    "cold_all_vectors_s": ("All vectors made", "s"),
    "query_median_ms": ("A query", "ms"),
    "next_session_s": ("Next session's first answer", "s"),
    "new_worktree_s": ("New worktree's first answer", "s"),
    "restart_s": ("First answer after a restart", "s"),
    "edit_visible_median_ms": ("An edit is found", "ms"),
    "memory_4_sessions_mb": ("Memory of four sessions", "MB"),
}
COLOURS = {"warmdex": "#d9480f", "semble": "#adb5bd"}
BAR = 0.38


def draw(results):
    """Each pair of bars has its own scale, on which the longer one fills the width."""
    figure = Figure(figsize=(7.5, 4.6), layout="constrained")
    axes = figure.subplots()
    for place, (name, colour) in enumerate(COLOURS.items()):
        own = [results[name][key] for key in ROWS]
        widths = [value / max(it[key] for it in results.values()) for key, value in zip(ROWS, own, strict=True)]
        bars = axes.barh([row + (place - 0.5) * BAR for row in range(len(ROWS))], widths, BAR, color=colour, label=name)
        labels = [f"{float(f'{value:.2g}'):g} {unit}" for value, (_, unit) in zip(own, ROWS.values(), strict=True)]
        axes.bar_label(bars, labels, padding=4, fontsize=9)
    axes.set_yticks(range(len(ROWS)), [label for label, _ in ROWS.values()])
    axes.set(xticks=[], xlim=(0, 1.14))
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    figure.legend(loc="outside upper right", ncols=2, frameon=False)
    figure.suptitle("Django 5.2 on two cores; shorter is better", x=0.01, ha="left", fontsize=11)
    return figure


def medians(file):
    runs = list(map(json.loads, file.read_text().splitlines()))
    return {name: {key: median(run[name][key] for run in runs) for key in ROWS} for name in COLOURS}


if __name__ == "__main__":
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "warmdex"}):
        draw(medians(Path(sys.argv[1]))).savefig(sys.argv[2], metadata={"Date": None, "Creator": None})
