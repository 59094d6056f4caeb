# The default scheduler starts a solver for every decision, which costs more than these short jobs gain.
scheduler: greedy
rerun-incomplete: true
