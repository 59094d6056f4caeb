__use_yte__: true
__definitions__:
  - from importlib.util import find_spec
# The default scheduler starts a solver for every decision, which costs more than these short jobs gain.
scheduler: greedy
rerun-incomplete: true
# The plan knows what has changed by content. Snakemake's other triggers would rerun everything after a copy or an install.
rerun-triggers: [mtime, software-env]
# The quiet terminal comes with skysieve. A host that has only Snakemake shows Snakemake's log.
?if find_spec("snakemake_logger_plugin_skysieve"):
  logger: skysieve
