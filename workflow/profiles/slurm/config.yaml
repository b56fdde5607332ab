executor: slurm
jobs: 100
retries: 2 # Each try asks for twice the memory and time of the last.
latency-wait: 60
max-jobs-per-timespan: 10/1s
slurm-status-command: squeue # Works without job accounting too.
slurm-init-seconds-before-status-checks: 8
seconds-between-status-checks: 5
slurm-pass-command-as-script: true # Keeps paths out of a second round of shell quoting.
