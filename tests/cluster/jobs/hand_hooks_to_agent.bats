#!/usr/bin/env bats
# The hooks have the agent do their work. They start a child only where it cannot, with the same result.

load ../../support/faults

setup_file() {
    start_cluster
}

# Runs a job on n1 that has all its files read before it ends. Prints how many children our hooks
# have started, which alone ask to be killed with their parent.
count_children() {
    local tracer job
    rm -f trace tracer
    # shellcheck disable=SC2016
    in_background sh -c 'echo $$ >tracer; exec strace -f -o trace -e trace=prctl -p "$0"' "$(<"$CLUSTER/run/n1.pid")"
    eventually in_cluster grep -qP 'TracerPid:\t[1-9]' "/proc/$(<"$CLUSTER/run/n1.pid")/status"
    job=$(submit -w n1 "sleep 0.5; until test -e $1; do :; done")
    eventually cp "$CLUSTER/state/n1/spool/running/$job/origin" "$1" 2>/dev/null
    eventually has_ended "$job"
    tracer=$(<tracer)
    in_cluster kill "$tracer"
    eventually has_gone "$tracer"
    echo "$job" >"$1.job"
    grep -c 'PR_SET_PDEATHSIG, SIGKILL' trace || true
}

# The agent may be late on a busy machine, and the hook is then right to start its child.
starts_no_child() {
    rm -f by-agent
    [ "$(count_children by-agent)" = 0 ]
}

@test "a job starts no process of ours, and gets the same origin and label as when the hooks do the work" {
    needs_root "tracing slurmd"
    in_cluster srun -w n1 sh -c 'sleep 0.5'
    eventually starts_no_child
    like "$(in_cluster sh -c 'stat -c "%u %a" /run/jobident/n1-*/hooks && rm /run/jobident/n1-*/hooks')" '0 700'
    like "$(count_children by-child)" '[34]'
    cmp by-agent by-child
    for side in by-agent by-child; do
        await_label "$(<$side.job)"
        record_of "$(<$side.job)" | jq -c '[.cluster, .account, .nodes[0].watch, ([.. | .sha256? // empty] | unique)]' >$side.record
    done
    grep -q "$(sum_of /bin/sleep)" by-agent.record
    cmp by-{agent,child}.record
}

@test "an agent that was stopped does not open the entry of a job that has ended meanwhile" {
    in_cluster srun -w n2 true
    agent=$(agent_of n2)
    in_cluster kill -STOP "$agent"
    job=$(submit -w n2 true)
    eventually has_ended "$job"
    in_cluster kill -CONT "$agent"
    await_label "$job"
    like "$(ls "$CLUSTER/state/n2/spool/running")" ''
}
