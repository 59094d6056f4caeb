"""A candidate's ROC curve as a small SVG. matplotlib would take longer than most fits do."""

import math
from collections.abc import Sequence
from html import escape
from itertools import cycle
from typing import Any

import numpy as np

from skysieve.report.palette import COLOURS
from skysieve.stats.curves import traced

LEFT, TOP, WIDTH, HEIGHT = 60, 40, 440, 300


def roc_svg(title: str, curves: Sequence[dict[str, Any]]) -> str:
    decades = max(1, math.ceil(math.log10(max(2, *(curve["others"][-1] for curve in curves)))))

    def x(rate: float) -> float:
        return LEFT + WIDTH * (1 + math.log10(max(rate, 10**-decades)) / decades)

    def y(rate: float) -> float:
        return TOP + HEIGHT * (1 - rate)

    def text(across: float, down: float, words: str, style: str = 'text-anchor="middle"') -> str:
        return f'<text x="{across:.0f}" y="{down:.0f}" {style}>{escape(words)}</text>'

    parts = ['<rect width="540" height="390" fill="white"/>', text(270, 22, title)]
    parts.append(text(LEFT + WIDTH / 2, 380, "false positive rate"))
    parts.append(text(-TOP - HEIGHT / 2, 18, "completeness", 'text-anchor="middle" transform="rotate(-90)"'))
    for rate in (10**-power for power in range(decades + 1)):
        parts += [f'<path d="M{x(rate):.1f} {TOP}v{HEIGHT}" stroke="#ddd"/>', text(x(rate), 358, f"{rate:g}")]
    for rate in (step / 5 for step in range(6)):
        parts += [
            f'<path d="M{LEFT} {y(rate):.1f}h{WIDTH}" stroke="#ddd"/>',
            text(42, y(rate) + 4, f"{rate:.1f}"),
        ]
    for index, (curve, colour) in enumerate(zip(curves, cycle(COLOURS))):
        members, others = traced(curve)
        # Where the axis starts, the curve has its own height, and not that of its first cut.
        start = max(others[-1], 1) * 10.0**-decades
        shown = others >= start
        pairs = [(start, float(np.interp(start, others, members))), *zip(others[shown], members[shown], strict=True)]
        points = " ".join(f"{x(a / max(others[-1], 1)):.1f},{y(b / max(members[-1], 1)):.1f}" for a, b in pairs)
        parts.append(f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts.append(
            text(LEFT + WIDTH - 8, y(0) - 10 - 15 * index, curve["name"], f'text-anchor="end" fill="{colour}"')
        )
    opening = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="540" height="390" font-family="sans-serif" font-size="12">'
    )
    return f"{opening}{''.join(parts)}</svg>"
