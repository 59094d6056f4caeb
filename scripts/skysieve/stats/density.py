"""
A density for each row, as a mixture of logistic distributions. Those have a cheap cumulative form, and heavier tails
than Gaussians. `components` is always rows x (weight, centre, log width) for each component in turn.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from skysieve.core.arrays import Array, in_blocks

BLOCK_ROWS = 4096
TOLERANCE = 2e-5  # of a quantile, in the log-odds of its level
MOST_STEPS = 40


def packed(weight: Array, centre: Array, log_width: Array) -> Array:
    """From three arrays of components x rows."""
    parts = np.stack(np.broadcast_arrays(weight, centre, log_width), axis=1)
    return parts.reshape(3 * len(parts), parts.shape[2]).T


def unpacked(components: Array) -> tuple[Array, Array, Array]:
    return components.T[0::3], components.T[1::3], components.T[2::3]


def after(fit: Array | float, components: Array) -> Array:
    """With a column of fitted values in front."""
    return np.vstack([np.broadcast_to(fit, len(components)), components.T]).T


def likelihood_slopes(y: Array, log_weight: Array, centre: Array, log_width: Array) -> tuple[Array, ...]:
    """
    The log density at y; each component's share in it; and the slopes of minus that logarithm in the centres and in
    the log widths. Components go along the first axis.
    """
    steepness = np.exp(-log_width)
    distance = (y - centre) * steepness
    size = np.abs(distance)
    logs = log_weight - log_width - size - 2 * np.log1p(np.exp(-np.minimum(size, 30)))
    top = logs.max(axis=0)
    share = np.exp(np.maximum(logs - top, -30))
    total = share.sum(axis=0)
    share /= total
    pull = share * np.tanh(distance / 2)
    return top + np.log(total), share, -pull * steepness, share - pull * distance


@dataclass
class _Curves:
    """Components x rows, in single precision."""

    half_weight: Array
    centre: Array
    steepness: Array
    start: Array  # of each row: what is added to the sum of the components' steps

    def __getitem__(self, rows: Array) -> _Curves:
        """Plain indexing would lay them out row by row, which makes every sum slow."""
        return _Curves(*(each.take(rows, -1) for each in (self.half_weight, self.centre, self.steepness, self.start)))

    @cached_property
    def _top(self) -> Array:
        """Each component's density at its centre."""
        return self.steepness * self.half_weight

    def _steps(self, x: Array) -> Array:
        steps = x.astype(np.float32, copy=False) - self.centre
        steps *= self.steepness
        return np.tanh(steps, out=steps)

    def _slope(self, steps: Array) -> Array:
        np.subtract(1, np.square(steps, out=steps), out=steps)
        return np.einsum("cr,cr->r", steps, self._top)

    def _height(self, steps: Array) -> Array:
        return np.einsum("cr,cr->r", steps, self.half_weight) + self.start

    def pdf(self, x: Array) -> Array:
        return self._slope(self._steps(x))

    def cdf(self, x: Array) -> Array:
        return self._height(self._steps(x))

    def solve(self, level: float, x: Array, low: Array, high: Array) -> tuple[Array, Array]:
        """
        Where the cumulative curve reaches `level`, from the guess x, and the density there. Newton's steps are taken
        in the log-odds, where one component is a straight line. One that leaves the bounds halves them instead.
        """
        found, slopes, rows, own = np.empty_like(x), np.empty_like(x), np.arange(len(x)), self
        for _ in range(MOST_STEPS):
            steps = own._steps(x)
            height, slope = own._height(steps).clip(1e-6, 1 - 1e-6), own._slope(steps)
            miss = np.log(height / (1 - height) * ((1 - level) / level))
            low, high = np.where(miss < 0, x, low), np.where(miss < 0, high, x)
            x = x - miss * height * (1 - height) / (slope + 1e-12)
            is_inside = (x >= low) & (x <= high)
            x = np.where(is_inside, x, (low + high) / 2)
            found[rows], slopes[rows] = x, slope
            # A step's error is about the square of the miss before it.
            if not len(left := np.flatnonzero((miss * miss > TOLERANCE) | ~is_inside & (high - low > TOLERANCE))):
                break
            if 2 * len(left) < len(rows):
                rows, own, x, low, high = rows[left], own[left], x[left], low[left], high[left]
        return found, slopes

    def quantiles(self, levels: Sequence[float], low: Array, high: Array) -> Array:
        """Levels x (the quantile, the density there) x rows. Each level starts from the one before."""
        found, x = [], np.maximum(low, np.float32(np.log(levels[0] / (1 - levels[0]))))
        for level, following in zip(levels, [*levels[1:], 0.5], strict=True):
            low, slope = self.solve(level, x, low, high)
            found.append((low, slope))
            rise = float(np.log(following / (1 - following) * (1 - level) / level) * level * (1 - level))
            x = np.minimum(low + rise / (slope + 1e-12), (low + high) / 2)
        return np.array(found)

    def peak(self) -> Array:
        """From the highest of the components' centres, uphill by ever shorter steps."""
        heights = np.array([self.pdf(each) for each in self.centre])
        heights[self.half_weight == 0] = 0
        x, height = np.take_along_axis(self.centre, heights.argmax(axis=0)[None], 0)[0], heights.max(axis=0)
        for share in (0.12, 0.05, 0.015):  # of the peak's full width
            step = share / height
            left, right = self.pdf(x - step), self.pdf(x + step)
            bend = np.maximum(2 * height - left - right, np.abs(right - left) / 4 + 1e-12)
            moved = x + step * (right - left) / (2 * bend)
            there = self.pdf(moved)
            x, height = np.where(there > height, moved, x), np.maximum(there, height)
        return x


class _Block:
    """Some rows, each about its own mean and in units of its own width, so that single precision is enough."""

    def __init__(self, components: Array, positive: bool) -> None:
        weight, centre, log_width = (np.ascontiguousarray(each) for each in unpacked(components))
        centre, width = np.maximum(centre, 0) if positive else centre, np.exp(log_width)
        self.origin = (weight * centre).sum(axis=0)
        centre = centre - self.origin
        self.unit = (weight * (width + np.abs(centre) / 2)).sum(axis=0)
        # Components of no weight only pad a row, and must not stretch its bounds.
        centre, width = np.where(weight > 0, centre / self.unit, 0), np.where(weight > 0, width / self.unit, 1)
        weight, centre, width = (each.astype(np.float32) for each in (weight, centre, width))
        self.low, self.high = (centre - 12 * width).min(axis=0), (centre + 12 * width).max(axis=0)
        self.curves = _Curves(weight / 2, centre, 0.5 / width, np.full(len(self.unit), 0.5, np.float32))
        if positive:  # each component keeps its weight, and spreads it above 0
            self.low = np.maximum(self.low, zero := self.own(0.0))
            at_zero = np.tanh((zero - centre) * self.curves.steepness).clip(max=0)
            self.curves.half_weight = weight / (1 - at_zero)
            self.curves.start = -(self.curves.half_weight * at_zero).sum(axis=0)

    def own(self, y: Array | float) -> Array:
        return ((y - self.origin) / self.unit).clip(-1e9, 1e9).astype(np.float32)

    def _has_one_shape(self) -> bool:
        """As the rows have that were given their widths by one `Scatter`."""
        parts = self.curves.half_weight, self.curves.centre, self.curves.steepness
        return all(np.allclose(each[:, :rows], each[:, :1], 1e-6, 1e-6) for rows in (8, None) for each in parts)

    def quantiles(self, levels: Sequence[float]) -> Array:
        rows = np.arange(len(self.low))[: 1 if self._has_one_shape() else None]
        curves = self.curves if len(rows) == len(self.low) else self.curves[rows]
        x, slope = curves.quantiles(levels, self.low[rows], self.high[rows]).transpose(1, 0, 2)
        return np.array([x * self.unit + self.origin, slope / self.unit]).transpose(2, 0, 1)


class Densities:
    """With `positive`, none has mass below 0."""

    def __init__(self, components: Array, positive: bool = False) -> None:
        self.components, self.positive = components, positive
        self.floor = 0.0 if positive else -np.inf
        starts = range(0, max(len(components), 1), BLOCK_ROWS)
        self._blocks = [_Block(components[start : start + BLOCK_ROWS], positive) for start in starts]

    def _at(self, work: Callable[[_Block, Array], Array], points: Array) -> Array:
        """`points` is rows x points, or one row that serves all."""
        points = np.broadcast_to(points, (len(self.components), np.shape(points)[-1]))
        blocks = iter(self._blocks)

        def one(own: Array) -> Array:
            block, found = next(blocks), np.empty(own.shape[::-1])
            for place, each in enumerate(own.T):
                found[place] = work(block, block.own(each))
            return found.T

        return np.where(points < self.floor, 0.0, in_blocks(one, points, BLOCK_ROWS))

    def pdf(self, points: Array) -> Array:
        return self._at(lambda block, x: block.curves.pdf(x) / block.unit, points)

    def cdf(self, points: Array) -> Array:
        return self._at(lambda block, x: block.curves.cdf(x).clip(0, 1), points)

    def at_levels(self, levels: Sequence[float]) -> tuple[Array, Array]:
        """The quantiles, and the densities there, as rows x levels. The levels rise."""
        found = np.concatenate([block.quantiles(levels) for block in self._blocks])
        return np.maximum(found[:, 0], self.floor), found[:, 1]

    def mode(self) -> Array:
        peaks = [block.curves.peak() * block.unit + block.origin for block in self._blocks]
        return np.maximum(np.concatenate(peaks), self.floor)


def draw(components: Array, positive: bool, rng: np.random.Generator) -> Array:
    """A value from each row's density."""
    weight, centre, log_width = unpacked(components)
    running = weight.cumsum(axis=0)
    which = (running < rng.random(len(components)) * running[-1]).sum(axis=0)[None]
    centre, log_width = (np.take_along_axis(each, which, 0)[0] for each in (centre, log_width))
    centre, width = np.maximum(centre, 0) if positive else centre, np.exp(log_width)
    level = rng.uniform((1 - np.tanh(centre / width / 2)) / 2 if positive else np.zeros(len(width)), 1).clip(1e-12)
    return centre + width * np.log(level / (1 - level))
