#!/usr/bin/env bats
# shellcheck disable=SC2016
# Jobs that end together share their calls to slurmdbd, and each still gets its own label.

load ../../support/faults

setup_file() {
    # A recheck that is still to come keeps the labeller alive.
    start_knowing_cluster recheck_wait=600
}

reads_so_far() {
    in_cluster sacctmgr show stats | sed -nE 's/^\s*DBD_GET_JOBS_COND .* count:([0-9]+).*/\1/p'
}

has_rechecks() {
    like "$(find "$CLUSTER/state/n1/spool/looks" -name '[0-9]*' | wc -l)" "$1"
}

only_slurmctld_is_connected() {
    like "$(in_cluster ss -Htnp state established dport = :26819 | cut -d\" -f2 | sort -u)" slurmctld
}

rows_are_whole() {
    like "$(column_of "$1" State,Partition | grep -c '^COMPLETED|.')" "$2"
}

@test "plain jobs and array tasks share their calls, also with CommitDelay" {
    echo CommitDelay=1 >>"$CLUSTER/slurmdbd.conf"
    in_cluster sacctmgr -i reconfigure
    like "$(in_cluster sacctmgr show config | grep CommitDelay)" 'CommitDelay *= (Yes|1).*'
    submit -w n1 true
    eventually has_rechecks 1
    labeller=$(process_of n1 labeller | head -n 1)
    in_cluster kill -STOP "$labeller"
    array=$(submit -w n1 --array 0-7 'set -- alpha alpha alpha beta; shift $((SLURM_ARRAY_TASK_ID % 4)); exec ./$1 60')
    plain=("$(submit -w n1 'exec ./gamma 60')" "$(submit -w n1 'exec ./delta 60')")
    eventually rows_are_whole "$array,${plain[0]},${plain[1]}" 10
    set_comment "${plain[1]}" theirs
    reads=$(reads_so_far)
    in_cluster kill -CONT "$labeller"
    eventually has_rechecks 11
    (($(reads_so_far) - reads < 10))

    label_becomes "${plain[0]}" "$(named gamma) nodes=1/1\]"
    label_becomes "${plain[1]}" "theirs $(named delta) nodes=1/1\]"
    programs=(alpha alpha alpha beta)
    for task in {0..7}; do
        like "$(column_of "${array}_$task" AdminComment)" "$(named "${programs[task % 4]}") nodes=1/1\]"
    done
    like "$(cat "$CLUSTER"/state/n1/archive/*/*.jsonl | jq .job | sort -u | wc -l)" 11
    like "$(cat "$CLUSTER"/state/n1/archive/*/*.jsonl | wc -l)" 11
    eventually only_slurmctld_is_connected
}

@test "a labeller that hangs in a round gives up its connection, and goes on with a new one" {
    summariser=$(process_of n1 summariser)
    job=$(start_job -w n1 './alpha 60' true)
    eventually start_is_recorded "$job"
    # The summary is made while the job's end cannot reach slurmdbd. The merge then hangs.
    slurmdbd=$(<"$CLUSTER/run/slurmdbd.pid")
    in_cluster kill -STOP "$slurmdbd"
    finish_job "$job"
    eventually compgen -G "$CLUSTER/state/n1/spool/runs/$job/*.new"
    in_cluster kill -STOP "$summariser"
    in_cluster kill -CONT "$slurmdbd"
    has_ended_child() { in_cluster ps -e -o stat=,comm= | grep -q '^Z.* jobident-labell'; }
    eventually has_ended_child
    only_slurmctld_is_connected
    in_cluster kill -CONT "$summariser"
    label_becomes "$job" "$(named alpha) nodes=1/1\]"
    like "$(grep -c 'error: .*slurmdbd' "$CLUSTER/state/n1/jobident.log")" 0
}
