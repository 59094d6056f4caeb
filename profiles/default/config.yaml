# The default scheduler starts a solver for every decision, which costs more than these short jobs gain.
scheduler: greedy
rerun-incomplete: true
# The plan knows what has changed by content. Snakemake's other triggers would rerun everything after a copy or an install.
rerun-triggers: [mtime, software-env]
