"""A seeded, simulated survey: rare variables beside the blue end of the stellar locus."""

import numpy as np

from skysieve.core.arrays import Array, structured

# Share, then mean and scatter of u-g, g-r, r-i, i-z about a locus, and the locus's direction.
POPULATIONS = {
    "turnoff": (0.955, (0.96, 0.35, 0.13, 0.03), (0.06, 0.02, 0.014, 0.018), (0.03, 0.035, 0.02, 0.012)),
    "blue": (0.025, (1.11, 0.06, -0.03, -0.04), (0.06, 0.03, 0.02, 0.025), (-0.01, 0.1, 0.06, 0.035)),
    "variable": (0.02, (1.15, 0.22, 0.09, 0.04), (0.04, 0.025, 0.02, 0.022), (0.0, 0.055, 0.035, 0.02)),
}


def simulated_survey(rows: int, seed: int) -> Array:
    """Columns id, u, g, r, i, z and class ("variable" or "star")."""
    rng = np.random.default_rng(seed)
    share, mean, scatter, locus = (np.array(each) for each in zip(*POPULATIONS.values(), strict=True))
    kind = rng.choice(len(share), rows, p=share)
    colours = mean[kind] + scatter[kind] * rng.normal(size=(rows, 4)) + locus[kind] * rng.normal(size=(rows, 1))
    r = 14 + 7 * rng.random(rows) ** 0.6
    g, i = r + colours[:, 1], r - colours[:, 2]
    magnitudes = np.column_stack([g + colours[:, 0], g, r, i, i - colours[:, 3]])
    magnitudes += rng.normal(size=(rows, 5)) * (0.005 + 0.03 * 10 ** (0.4 * (magnitudes - 22)))
    label = np.where(kind == list(POPULATIONS).index("variable"), "variable", "star")
    return structured({"id": np.arange(rows), **dict(zip("ugriz", magnitudes.T, strict=True)), "class": label})
