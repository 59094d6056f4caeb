"""Any qp ensemble on a grid, by qp itself; and RAIL's own metrics of it. Run in RAIL's environment."""

import sys

import numpy as np
import qp
from rail.evaluation.metrics.cdeloss import CDELoss
from rail.evaluation.metrics.pointestimates import PointBias, PointSigmaMAD

ensemble, given = qp.read(sys.argv[1]), np.load("truth.npz")
grid, true = given["grid"], given["true"]
fit = given.get("fit", true)
# qp's temporaries are many times the size of its answer, so it gets the rows in blocks.
blocks = np.array_split(np.arange(len(true)), len(true) // 500 + 1)
losses = [CDELoss(ensemble[rows], grid, true[rows]).evaluate().statistic for rows in blocks]
np.savez(
    "by_rail.npz",
    densities=np.vstack([ensemble[rows].pdf(grid) for rows in blocks]),
    cde_loss=np.average(losses, weights=[len(rows) for rows in blocks]),
    sigma_mad=PointSigmaMAD(fit, true).evaluate(),
    bias=PointBias(fit, true).evaluate(),
)
