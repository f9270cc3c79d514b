#!/usr/bin/env bats
# What the agent sees of a job's programs. Node n1 has perf events if root runs this; n2 walks /proc.

load ../../support/cluster

setup_file() {
    start_cluster
    [ -z "${NO_CLUSTER:-}" ] || return 0
    make_program 2 1 other-code
    in_cluster srun -w n1 true
    configure 'watch = proc'
    in_cluster srun -w n2 true
}

seconds_of() {
    record_of "$1" | jq "[.programs[] | select(.path | endswith(\"/$2\")) | .cpu_seconds] | add"
}

each_program_gets_its_cpu_time() {
    job=$(submit -w "$1" './own-code 2000 & sleep 1; sh -c "./other-code 1000"; wait')
    await_label "$job"
    jq -ne "($(seconds_of "$job" own-code) - 2 | fabs) < 0.5 and ($(seconds_of "$job" other-code) - 1 | fabs) < 0.4
        and $(seconds_of "$job" sleep) < 0.1"
    like "$(record_of "$job" | jq -r '.nodes[0].watch')" "$2"
}

@test "perf: each program gets its CPU time" {
    needs_perf
    each_program_gets_its_cpu_time n1 perf
}

@test "/proc: each program gets its CPU time, and the log says what is missed" {
    each_program_gets_its_cpu_time n2 proc
    like "$(logged n2 'walking /proc, which misses')" 1
}

@test "a process that wakes among hundreds of sleepers gets its CPU time, with either way of watching" {
    # shellcheck disable=SC2016
    script='for i in $(seq 300); do sleep 100 & done; sh -c "sleep 2; exec ./own-code 2000"; kill $(jobs -p)'
    for job in $(submit -w n1 "$script") $(submit -w n2 "$script"); do
        await_label "$job"
        jq -ne "($(seconds_of "$job" own-code) - 2 | fabs) < 0.5"
        record_of "$job" | jq -e '[.programs[] | select(.path | endswith("/sleep")) | .executions] | add >= 300'
    done
}

@test "perf: programs that end at once are all seen" {
    needs_perf
    # shellcheck disable=SC2016
    job=$(submit -w n1 'for i in $(seq 300); do ./own-code; done; bwa 2>/dev/null; true')
    await_label "$job"
    record_of "$job" | jq -e 'any(.programs[]; (.path | endswith("/own-code")) and .executions == 300)
        and any(.programs[]; .label == "bwa")'
}

@test "perf: many short sleeps are not taken for work" {
    needs_perf
    # shellcheck disable=SC2016
    job=$(submit -w n1 './own-code 1000; for i in $(seq 60); do sleep 0.05; done')
    like "$(await_label "$job")" 'jobident\[static=unknown dynamic=.*'
}

@test "perf: a job that only forks is charged what the kernel has counted" {
    needs_perf
    # Each child mostly waits, and ends too soon for its clock to be read.
    # shellcheck disable=SC2016
    job=$(submit -w n1 'bash -c "for i in \$(seq 600); do sleep 0.004; done; times" >used')
    await_label "$job"
    counted=$(tr -s 'ms \n' ' ' <used | awk '{ print 60 * ($1 + $3 + $5 + $7) + $2 + $4 + $6 + $8 }')
    charged=$(record_of "$job" | jq .cpu_seconds)
    echo "counted $counted, charged $charged"
    jq -ne "$charged / $counted | . > 0.8 and . < 1.25"
}

@test "a thin main is named by the library that it loaded, and a deleted file is still read" {
    make_program 3 1 apps/engine/1/lib/libengine.so.1 -shared -fPIC -Wl,-soname,libengine.so.1 -Dmain=engine
    thin_main engine apps/engine/1/lib/libengine.so.1 apps/engine/1/run
    thin_main engine apps/engine/1/lib/libengine.so.1 thin -O2
    jobident train static apps -o site.model
    configure "static_model = $PWD/site.model"
    job=$(submit -N2 "srun sh -c 'cp thin thin\$\$; LD_LIBRARY_PATH=apps/engine/1/lib ./thin\$\$ 1500 & sleep 0.02; rm thin\$\$; wait'")
    like "$(await_label "$job")" "jobident\[static=engine:$SURE dynamic=none:short nodes=2/2\]"
}

@test "a file is read once on a node, by a worker without privileges" {
    make_program 4 1 fresh
    await_label "$(submit -w n1 './fresh 300')"
    entry=$(grep -l "$(sum_of fresh)" "$CLUSTER"/state/n1/cache/*)
    before=$(stat -c '%i %y' "$entry")
    worker=$(in_cluster pgrep -o -f 'jobident-worke[r] .*/static.model')
    like "$(in_cluster cat "/proc/$worker/status" | grep -E '^(Uid|CapEff|Seccomp):' | xargs)" 'Uid: [1-9][0-9 ]+ CapEff: 0+ Seccomp: 2'

    job=$(submit -w n1 -n4 'srun ./fresh 300')
    await_label "$job"
    [ "$(stat -c '%i %y' "$entry")" = "$before" ]
    like "$(record_of "$job" | jq -r '.programs[0].sha256')" "$(sum_of fresh)"

    cat "$(command -v bwa)" >fresh
    like "$(await_label "$(submit -w n1 'srun ./fresh 2>/dev/null')")" "jobident\[static=bwa:$SURE .*"
}
