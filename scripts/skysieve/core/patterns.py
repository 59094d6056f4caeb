"""Group the rows of a table of flags, such as which inputs each row lacks."""

import numpy as np

from skysieve.core.arrays import Array


def patterns_of(flags: Array) -> tuple[Array, Array]:
    """The distinct rows, and which of them each row is. Packed into words, rows sort many times quicker."""
    packed = np.zeros((len(flags), -(-flags.shape[1] // 64) * 8), np.uint8)
    packed[:, : -(-flags.shape[1] // 8)] = np.packbits(flags, axis=1)
    keys = packed.view(np.uint64 if packed.shape[1] == 8 else f"V{packed.shape[1]}").ravel()
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    return flags[first], which
