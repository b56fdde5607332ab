#!/bin/bash
# Runs a command beside a real one-node SLURM cluster, then stops the cluster.
#
#   apt-get install -y --no-install-recommends slurmctld slurmd slurm-client munge iproute2
#   slurm-sandbox.sh timeout -k 5 400 snakemake --executor slurm -j 2 --slurm-status-command squeue
#
# Needs root. The daemons run in private namespaces with only a loopback device, so nothing listens
# outside them and /etc/slurm is untouched. Install Python packages first: there is no network inside.
set -eu
[ -n "${IN_SLURM_SANDBOX:-}" ] || IN_SLURM_SANDBOX=1 exec unshare --net --mount bash "$0" "$@"

state=$(mktemp -d)
host=$(hostname -s)
daemons=()

stop() {
  # A job that outlived the command would outlive the daemons too.
  if [ ${#daemons[@]} -eq 3 ]; then scancel --user=root && (await queue_is_empty) || true; fi
  for ((i = ${#daemons[@]} - 1; i >= 0; i--)); do
    kill "${daemons[i]}" 2>/dev/null || true
    wait "${daemons[i]}" 2>/dev/null || true
  done
}
start() { "$@" >"$state/$1.log" 2>&1 & daemons+=($!); }
await() {
  for _ in $(seq 300); do "$@" >/dev/null 2>&1 && return; sleep 0.1; done
  echo "gave up waiting for: $* (logs in $state)" >&2
  exit 1
}
node_is_idle() { [ "$(sinfo -h -o %t)" = idle ]; }
queue_is_empty() { [ -z "$(squeue -h)" ]; }
trap stop EXIT

ip link set lo up
ip addr add 127.0.0.2/8 dev lo # getaddrinfo wants an address besides 127.0.0.1
chmod 755 "$state"
mkdir -p "$state/state" "$state/spool"
mount --bind "$state" /etc/slurm # Snakemake's job step drops SLURM_CONF before srun

cat >"$state/slurm.conf" <<CONF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$state/munge.sock
StateSaveLocation=$state/state
SlurmdSpoolDir=$state/spool
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
ReturnToService=2
NodeName=$host NodeAddr=127.0.0.1 CPUs=$(env -u OMP_NUM_THREADS nproc) RealMemory=8000
PartitionName=debug Nodes=ALL Default=YES MaxTime=INFINITE State=UP
CONF

mungekey -c -k "$state/munge.key"
start munged -F --key-file="$state/munge.key" --socket="$state/munge.sock" \
  --pid-file="$state/munged.pid" --seed-file="$state/munged.seed"
await munge -n -S "$state/munge.sock"
start slurmctld -D -c
start slurmd -D
await node_is_idle
"$@"
