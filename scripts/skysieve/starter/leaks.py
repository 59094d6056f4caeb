"""Find the columns that predict the target suspiciously well, as another classifier's output does."""

import re

import numpy as np

from skysieve.catalogues.positions import words_of
from skysieve.core.arrays import Array
from skysieve.starter.labels import Target
from skysieve.starter.sample import Column

BINS = 32
FEWEST_ROWS = 20
# The share of the target's variance that one column must explain. Less is enough where its form is suspect too.
MEASUREMENT, CODE, PROBABILITY, NAMED_AS_A_CLASS, NAMED_AS_THE_TARGET = 0.98, 0.9, 0.8, 0.6, 0.05
CLASS_WORDS = {"class", "classification", "subclass", "type", "types", "otype", "label", "pred", "prediction"}
FOLLOWS = 0.95  # the rank correlation of a column that was made from a leak


def _ranks(values: Array) -> Array:
    _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - counts / 2)[level] / len(values)


def _bins(column: Column, values: Array, groups: list[Array]) -> Array:
    """Each class has its say in the edges. Gaps have a bin of their own."""
    if not column.is_category and len(np.unique(values)) > BINS:
        shares = [0.002, *np.linspace(0, 1, max(2 * BINS // len(groups), 4) + 1), 0.998]
        known = [each[~np.isnan(each)] for each in (values[rows] for rows in groups)]
        edges = np.unique([np.quantile(each, shares) for each in known if len(each)])
        values = np.where(np.isnan(values), np.nan, np.searchsorted(edges, values))
    return np.unique(values, return_inverse=True)[1]


def _skill(bins: Array, truths: Array) -> tuple[float, float]:
    """
    The share of the variance that the other rows of a row's bin explain: in all, and for the class where it is most.
    `truths` is rows x classes.
    """
    sums = np.column_stack([np.bincount(bins, each) for each in truths.T])
    foretold = (sums[bins] - truths + 0.1 * truths.mean(axis=0)) / (np.bincount(bins)[bins, None] - 0.9)
    left, whole = ((foretold - truths) ** 2).mean(axis=0), truths.var(axis=0)
    testable = whole * len(bins) >= FEWEST_ROWS / 2
    return 1 - left.sum() / whole.sum(), float(np.max(1 - left[testable] / whole[testable], initial=0))


def _is_probability(column: Column) -> bool:
    known = column.known
    return not column.is_category and known.min() >= 0 and known.max() <= 1


def _names_a_class(column: Column, target: Target) -> bool:
    """As P_AGN and prob_qso do."""
    labels = "|".join(re.escape(label) for label in target.classes)
    return bool(re.fullmatch(rf"(?i)(.*[_ ])?p(rob(ability)?)?[_ ]?({labels})|({labels})[_ ]?p(rob.*)?", column.name))


def _is_leak(column: Column, target: Target, overall: float, of_a_class: float) -> bool:
    if not target.counts:
        return overall >= MEASUREMENT
    words, known = set(words_of(column.name)) & CLASS_WORDS, column.known
    spells_the_labels = (
        len({each.casefold() for each in column.levels} & {each.casefold() for each in target.classes}) > 1
    )
    is_code = column.is_category or len(np.unique(known)) <= BINS
    is_decided = _is_probability(column) and np.mean(np.abs(known - 0.5) > 0.4) > 0.6 and known.max() > 0.9
    return (
        overall >= (CODE if is_code else MEASUREMENT)
        or (bool(words) and overall >= NAMED_AS_A_CLASS)
        or ((spells_the_labels or bool(words & set(words_of(target.name)))) and of_a_class >= NAMED_AS_THE_TARGET)
        or (is_decided and not is_code and of_a_class >= PROBABILITY)
        or (_is_probability(column) and _names_a_class(column, target))
    )


def _follows(column: Column, leak: Column) -> bool:
    both = ~np.isnan(column.values) & ~np.isnan(leak.values)
    a, b = column.values[both], leak.values[both]
    if column.is_category or both.sum() < FEWEST_ROWS or not (np.ptp(a) and np.ptp(b)):
        return False
    return abs(np.corrcoef(_ranks(a), _ranks(b))[0, 1]) > FOLLOWS


def find_leaks(columns: list[Column], target: Target, y: Array) -> list[str]:
    """`y` is NaN for the rows that must not be looked at."""
    rows = ~np.isnan(y)
    if rows.sum() < FEWEST_ROWS or not np.ptp(y := y[rows]):
        return []
    groups = [y == each for each in np.unique(y)] if target.counts else [np.ones(len(y), bool)]
    truths = 1.0 * np.column_stack(groups) if target.counts else _ranks(y)[:, None]
    skills = [_skill(_bins(each, each.values[rows], groups), truths) for each in columns]
    leaks = [each for each, skill in zip(columns, skills, strict=True) if _is_leak(each, target, *skill)]
    outputs = [each for each in leaks if _is_probability(each) and target.counts]
    found = {each.name for each in leaks} | {c.name for c in columns if any(_follows(c, each) for each in outputs)}
    return [each.name for each in columns if each.name in found]
