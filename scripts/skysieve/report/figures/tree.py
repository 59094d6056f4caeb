"""A readable drawing of the top of a decision tree."""

from itertools import count
from typing import Any

import numpy as np

from skysieve.report.gallery import Drawn, model_figure
from skysieve.report.results import Results
from skysieve.report.style import panels, short


@model_figure("tree", 90, when=lambda results, model: results.best(model).tree)
def tree(results: Results, model: str) -> Drawn:
    row = results.best(model)
    figure, axes = panels(8.6, 4.8, left=0.1, right=0.1, bottom=0.1)
    leaves = count()

    def draw(node: dict[str, Any], depth: int) -> float:
        if results.task.classifying:
            shares: Any = results.task.from_estimator(np.array([node["value"]]))
            label = max(shares.sought(), key=node["value"].__getitem__)
            outcome = f"{node['value'][label]:.1%} {short(results.classes[label], 14)}"
        else:
            outcome = f"mean {node['value'][0]:#.3g}"
        text = f"{node['rows']:,} rows, {outcome}"
        if "children" in node:
            ends = [draw(child, depth + 1) for child in node["children"]]
            height, face = float(np.mean(ends)), "#DCEBF5"
            text = f"{short(results.names.of_column(node['feature']), 20)} {node['condition']}\n{text}"
            axes.plot([depth + 1, depth, depth, depth + 1], np.repeat(ends, 2), color="0.5", linewidth=0.8)
        else:
            height, face = -next(leaves), "#F4F4F4"
            text += "\n(cut further)" if node["continues"] else ""
        box = {"boxstyle": "round,pad=0.35", "facecolor": face, "edgecolor": "0.5", "linewidth": 0.6}
        axes.text(depth, height, text, ha="center", va="center", size=8, bbox=box)
        return height

    draw(row.tree or {}, 0)
    axes.set(xlim=(-0.55, 3.55), ylim=(0.5 - next(leaves), 0.5))
    axes.set_title(row.name, loc="left")
    axes.set_axis_off()
    return figure, f"The first cuts of {row.name}. A row that meets a cut's condition goes up."
