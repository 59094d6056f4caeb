"""Colours that readers with common colour blindness can tell apart: six of Okabe and Ito's, then three of Tol's."""

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#882255", "#999933", "#332288", "#000000")
DASHES = ("-", "--", ":", "-.")
MARKERS = "os^Dv<>"
