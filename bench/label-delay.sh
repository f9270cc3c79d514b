#!/bin/bash
# label-delay.sh BUILD
# How long after a job's row is final in sacct, and after its end, the label is there.
set -euo pipefail
# shellcheck source=scripts/cluster-functions.sh
source "$(dirname "$0")/../scripts/cluster-functions.sh"

# Runs inside the cluster, so that asking costs little. Prints the three times of each job.
measure() {
    local round job row ended final
    for round in $(seq 20); do
        job=$(srun -N$((1 + round % 2)) sh -c "sleep 0.$((RANDOM % 10)); echo \$SLURM_JOB_ID" | tail -n 1)
        ended=$EPOCHREALTIME final=
        until row=$(sacct -nPX -j "$job" -o State,AdminComment) && [[ $row == *jobident* ]]; do
            [[ -n $final || $row != COMPLETED* ]] || final=$EPOCHREALTIME
            sleep 0.05
        done
        echo "$ended ${final:-$EPOCHREALTIME} $EPOCHREALTIME"
    done
}

trap cluster_down EXIT
cluster_up "${1:?usage: label-delay.sh BUILD}"
in_cluster timeout 500 bash -c "$(declare -f measure); measure" | awk '
    { row = $3 - $2; end = $3 - $1; rows += row; ends += end }
    row > worst_row { worst_row = row }
    end > worst_end { worst_end = end }
    END {
        printf "Label after the final row, %d jobs: mean %.1f s, worst %.1f s (target: 5 s)\n", NR, rows / NR, worst_row
        printf "Label after the end of the job: mean %.1f s, worst %.1f s (target: about 10 s)\n", ends / NR, worst_end
    }'
