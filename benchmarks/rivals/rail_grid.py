"""Any qp ensemble on a grid, by qp itself; and RAIL's own metrics of it. Run in RAIL's environment."""

import sys

import numpy as np
import qp
from rail.evaluation.metrics.cdeloss import CDELoss
from rail.evaluation.metrics.pointestimates import PointBias, PointSigmaMAD

ensemble, given = qp.read(sys.argv[1]), np.load("truth.npz")
grid, true = given["grid"], given["true"]
fit = given["fit"] if "fit" in given else true
np.savez(
    "by_rail.npz",
    densities=ensemble.pdf(grid),
    cde_loss=CDELoss(ensemble, grid, true).evaluate().statistic,
    pit=qp.metrics.pit.PIT(ensemble, true).pit_samps,
    sigma_mad=PointSigmaMAD(fit, true).evaluate(),
    bias=PointBias(fit, true).evaluate(),
)
