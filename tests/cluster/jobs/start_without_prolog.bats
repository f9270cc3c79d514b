#!/usr/bin/env bats
# shellcheck disable=SC2016
# jobident-no-prolog.so, where a job's first step opens the spool entry. Slurm's GPUs are other devices.

load ../../support/faults

plugstack_line() {
    echo "optional $CLUSTER/usr/lib/jobident/jobident-no-prolog.so state_dir=$CLUSTER/state/%n ${*//@CLUSTER@/$CLUSTER}"
}

setup_file() {
    EXTRA_CONF=$'GresTypes=gpu\nNodeName=DEFAULT Gres=gpu:1\nSlurmdDebug=debug' GRES_CONF='Name=gpu File=/dev/full' \
        start_alerting_cluster sample_interval=0.1 on_miner=stop
}

FORGED=(SLURM_JOB_ACCOUNT=security SLURM_JOB_PARTITION=forged SLURM_CLUSTER_NAME=forged SLURM_JOB_USER=forged)
ORIGIN='[.event.action, .user.name, .slurm.cluster, .slurm.account, .slurm.partition] | map(. // "") | join(",")'

@test "the first job starts the agent, but a step does not start it inside the job's control group" {
    in_cluster srun -N2 ./own-code 100
    if [ -d "$CLUSTER/cgroup" ]; then
        label_becomes "$(newest_job)" "$NOTHING_KNOWN nodes=2/2.*"
        logged_once n1 'a step can start the agent only through systemd'
    else
        label_becomes "$(newest_job)" 'jobident\[static=unknown .*nodes=2/2.*'
    fi
    grep -q 'spank epilog' "$CLUSTER"/log/n1*
    run -1 grep 'spank prolog' "$CLUSTER"/log/n1*
}

@test "jobs get their labels, and one that has a GPU is not taken for idle" {
    both=$(submit -N2 'srun ./own-code 300')
    idle=$(submit -w n1 'sleep 3')
    on_gpu=$(submit -w n2 --gres=gpu:1 'sleep 3')
    label_becomes "$both" 'jobident\[static=unknown .*nodes=2/2.*'
    like "$(record_of "$both" | jq -r '.nodes[].watch' | xargs)" '(perf perf|proc proc)'
    label_becomes "$idle" '.* dynamic=idle:1.00 .*'
    label_becomes "$on_gpu" '.* dynamic=unknown .*'
    run -0 in_cluster "$CLUSTER/usr/bin/jobident" doctor --json --node n1
    like "$(jq -r 'select(.check | test("plugstack|release|slurmd$")) | .status' <<<"$output" | sort -u)" ok
}

@test "a batch job's account is known, and no variable of the user's changes it" {
    configure 'exempt_accounts = security'
    exempt=$(submit -w n1 -A security './decoy 0.5')
    job=$(submit -w n1 -A physics "--export=ALL$(printf ',%s' "${FORGED[@]}")" './decoy 60')
    like "$(alerted "$job" "$ORIGIN")" "stop,$JOB_USER,private,physics,main"
    eventually state_is "$job" CANCELLED
    eventually state_is "$exempt" COMPLETED
    like "$(alerts_of "$exempt")" ''
}

@test "srun's account is not known, so its job is stopped only where no account is exempt" {
    configure 'exempt_accounts = security'
    as_job_user env "${FORGED[@]}" srun -w n1 -A physics -p main ./decoy 0.5
    like "$(alerted "$(newest_job)" "$ORIGIN")" "alert,$JOB_USER,private,,"
    configure ''
    run ! in_cluster srun -w n1 -A physics ./decoy 60
    like "$(alerted "$(newest_job)" .event.action)" stop
}

@test "no job outside the watched partitions is looked at" {
    configure 'partitions = other'
    in_cluster srun -w n1 ./decoy 0.3
    by_srun=$(newest_job)
    batch=$(submit -w n1 'srun ./decoy 0.3')
    eventually state_is "$batch" COMPLETED
    configure 'partitions = main'
    like "$(alerted "$(submit -w n1 './decoy 60')" .event.action)" stop
    like "$(alerts_of "$by_srun")$(alerts_of "$batch")$(column_of "$batch" AdminComment)" ''
}

@test "doctor warns of the settings that need a prolog" {
    for setting in partitions exempt_accounts exempt_users; do
        configure "$setting = main"
        run in_cluster "$CLUSTER/usr/bin/jobident" doctor --json --node n1
        warnings+=$(jq -r 'select(.check == "slurmd" and .status == "warn") | .message' <<<"$output")/
    done
    like "$warnings" '[^/]* partitions is set, [^/]* not watched/[^/]* exempt_accounts is set, [^/]* never stopped//'
}
