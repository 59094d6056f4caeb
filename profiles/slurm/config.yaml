# Memory, run time and threads come from the rules. Add your site's slurm_account and slurm_partition
# under default-resources.
executor: slurm
jobs: 100
cores: 400
local-cores: 2
retries: 2
latency-wait: 60
keep-going: true
