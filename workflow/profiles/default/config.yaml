# Used by every run. `profiles` at the top of a checkout links here, where Snakemake looks for it.
cores: all
keep-going: true # One bad dataset does not stop the others.
rerun-incomplete: true
nolock: true # plsflow holds a lock of its own, which a killed run cannot leave behind.
scheduler: greedy # The default starts a solver for every decision.
# All but the source cache, which would need a writable home.
shared-fs-usage: [persistence, input-output, software-deployment, sources, storage-local-copies]
