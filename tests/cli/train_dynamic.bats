#!/usr/bin/env bats
# jobident train dynamic and classify --series, on made-up series. tests/cluster/ has real ones.

load ../support/common

# series LOAD CALLS-PER-SECOND MEMORY SEED [SAMPLES]
series() {
    awk -v load="$1" -v calls="$2" -v memory="$3" -v seed="$4" -v samples="${5:-60}" 'BEGIN {
        srand(seed)
        print "time,load,calls_total,memory"
        for (i = 0; i < samples; i++)
            printf "%d,%.3f,%d,%d\n", 5 * i, load * (0.9 + rand() / 5), total += 5 * calls * (0.5 + rand()), memory * (1 + seed / 20)
    }'
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    mkdir runs
    echo file,label,input,job >index.csv
    for n in 1 2 3 4; do
        series 1 10 1e6 $n >runs/solver$n.csv
        series 0.2 5000 1e5 $n >runs/copier$n.csv
        series 1 300 1e8 $n >runs/sorter$n.csv
        for label in solver copier sorter; do echo "runs/$label$n.csv,$label,$n,$label$n"; done >>index.csv
    done
    jobident train dynamic index.csv -o site.model
}

setup() {
    cp -r "$BATS_FILE_TMPDIR"/* "$BATS_TEST_TMPDIR"
    cd "$BATS_TEST_TMPDIR" || return
}

@test "new runs are named, and a run like no other is unknown" {
    series 1 12 1e6 5 >a.csv
    series 0.2 4000 1e5 6 >b.csv
    series 1 300 1e8 7 >c.csv
    series 64 1e7 1e11 8 >d.csv
    like "$(labels_of --series --model site.model {a,b,c,d}.csv)" 'solver copier sorter unknown'
    jobident classify --series --json --model site.model d.csv | jq -e '.nearest != null and .flags == []'
}

@test "a starter model never names an unwanted program" {
    jobident train dynamic index.csv --category solver=miner -o own.model
    jobident train dynamic index.csv --category solver=miner --starter -o starter.model
    like "$(labels_of --series --model own.model runs/{solver,sorter}1.csv)" 'solver sorter'
    like "$(labels_of --series --model starter.model runs/{solver,sorter}1.csv)" 'unknown sorter'
}

@test "a short series, or one with other metrics, is not examined" {
    series 1 10 1e6 5 9 >short.csv
    series 1 10 1e6 5 | cut -d, -f1-3 >other.csv
    like "$(labels_of --series --model site.model short.csv other.csv 2>errors)" 'none:short none:no-model'
    like "$(cat errors)" 'jobident: other.csv: has no values of memory, .*'
}

@test "the seed decides the model, and the number of CPUs does not" {
    taskset -c "$(taskset -cp $$ | grep -oP ': \K[0-9]+')" jobident train dynamic index.csv -o one-cpu.model
    cmp site.model one-cpu.model
    jobident train dynamic index.csv --seed 1 -o other.model
    run -1 cmp -s site.model other.model
}

@test "an index saved by a spreadsheet, in another directory, gives the same model" {
    mkdir elsewhere
    { printf '\xef\xbb\xbfOur runs;;;\r\n;;;\r\n' && sed '1s/.*/File;Label;INPUT;Job/; s/,solver,/, Solver ,/; s/,/;/g; s|^runs|../runs|; s/$/\r/' index.csv; } >elsewhere/index.csv
    jobident train dynamic elsewhere/index.csv -o again.model
    cmp site.model again.model
}

@test "a bad row is reported with its line, and the rest are learnt" {
    printf '%s\n' runs/missing.csv,solver runs/solver1.csv,unknown >>index.csv
    run -1 jobident train dynamic index.csv -o again.model
    like "${lines[0]}" 'jobident: index.csv:14: runs/missing.csv: No such file or directory'
    like "${lines[1]}" 'jobident: index.csv:15: the label "unknown" is reserved.*'
    cmp site.model again.model
}

@test "what can't give a model says why" {
    grep -v -e copier -e sorter index.csv >one.csv
    cut -d, -f1 index.csv >unlabelled.csv
    refuses 1 'one.csv: training needs runs of at least two applications.*' train dynamic one.csv -o model
    refuses 1 'unlabelled.csv: no "label" column.*' train dynamic unlabelled.csv -o model
    refuses 1 'missing: No such file or directory' train dynamic --from-archive --archive missing -o model
    [ ! -e model ]
}
