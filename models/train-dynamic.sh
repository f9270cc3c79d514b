#!/bin/bash
# train-dynamic.sh BUILD
# Rebuilds dynamic.model as a site would: it runs the twelve workloads as jobs on a private cluster,
# two at a time, and trains on the archive. That takes about half an hour. The archive stays in
# BUILD/recordings, or in RECORDINGS; where it is there already, only the training is repeated.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
# shellcheck source=scripts/cluster-functions.sh
source "$here/../scripts/cluster-functions.sh"

build=${1:?usage: train-dynamic.sh BUILD}
recordings=${RECORDINGS:-$build/recordings}
applications=(gromacs lammps quantum-espresso hpcc mafft hmmer bwa raxml fio john aircrack-ng pdfcrack)

# record SECONDS SETTING...
record() {
    local seconds=$1 input application directory job jobs=()
    cluster_up "$build" 'archive_dir=@CLUSTER@/archive' "${@:2}"
    "$SCRIPTS/workloads.sh" prepare "$CLUSTER/inputs" "${applications[@]}"
    for input in 1 2 3; do
        for application in "${applications[@]}"; do
            directory=$(mktemp -d "$CLUSTER/job.XXXX")
            jobs+=("$(in_cluster sbatch --parsable --exclusive --chdir "$directory" --wrap \
                "$(printf '%q ' "$SCRIPTS/workloads.sh" run "$CLUSTER/inputs" "$application" $input "$seconds")")")
        done
    done
    for job in "${jobs[@]}"; do
        # Asking is work too, which the recording should not see much of.
        while [ -n "$(in_cluster squeue -h -j "$job" 2>/dev/null)" ]; do sleep 5; done
        echo "job $job: $(await_label "$job")" >&2
    done
    # The clusters' job numbers are the same, but their start times are not.
    cat "$CLUSTER"/archive/*/*.jsonl >"$recordings.new/$seconds-seconds.jsonl"
    cluster_down
}

if [ ! -d "$recordings" ]; then
    trap cluster_down EXIT
    mkdir -p "$recordings.new"
    # The spread of a rate depends on the interval, so the model sees a short one and the default.
    record 15 sample_interval=0.5
    record 62
    mv "$recordings.new" "$recordings"
fi
"$build/bin/jobident" train dynamic --from-archive --archive "$recordings" --starter -o "$here/dynamic.model"
