#!/usr/bin/env bats
# jobident explain, on records with many programs or nodes, and on large arrays.
# shellcheck disable=SC2016 # The filters are jq's.

load ../../support/records

@test "it says that a record was cut down, and compares only the busiest and the suspect programs with the model" {
    cd "$BATS_TEST_TMPDIR"
    make_program 1 1 own
    archive_job 1 alice 2025-01-01 "$(program_entry own 1 | jq -c '(range(150) as $i | .), .flags = ["suspect"]')" '.programs_omitted = 7'
    like "$(jobident explain 1 --archive archive)" '.*too large, so 7 lesser programs are summed by label.*'
    like "$(jobident explain 1 --archive archive --json | jq -c '.programs | [length, (map(.present // empty) | length), (.[-1] | has("present"))]')" '\[151,101,true\]'
}

@test "of many programs it shows those in the label, the flagged and the busiest, and counts the rest" {
    cd "$BATS_TEST_TMPDIR"
    make_program 1 1 own
    archive_job 1 alice 2025-01-01 "$(program_entry own 1 | jq -c '(range(60) as $i | .path = "/own\($i)" | .cpu_seconds = 100 - $i),
        (.path = "/aligner" | .label = "bwa" | .cpu_seconds = 45 | ., .), (.path = "/packed" | .flags = ["packed"] | range(9) as $_ | .),
        (.path = "/miner" | .label = "xmrig" | .category = "miner" | .flags = ["miner"] | .cpu_seconds = 0)')"
    run -0 jobident explain 1 --archive archive
    like "$(grep '^  /' <<<"$output" | uniq -c | xargs)" '1 /own0 1 /own1 1 /own2 1 /own3 1 /own4 1 /aligner 5 /packed 1 /miner'
    like "$output" '.*  60 more programs, which --all shows:. +4  unknown; 4.00 s of CPU time; flags: packed. +55  unknown; 3740.00 s .* 1  bwa; .*'
    like "$(jobident explain 1 --archive archive --all | grep -cE '^  /|more programs')" 72
}

@test "JSON has every program, and compares it as it would in a small job" {
    cd "$BATS_TEST_TMPDIR"
    cp "$(command -v bwa)" known && echo padding >>known
    entry=$(program_entry known 1)
    archive_job 1 alice 2025-01-01 "$entry"
    archive_job 2 alice 2025-01-01 "$(jq -c 'range(40) as $_ | .' <<<"$entry")"
    one=$(jobident explain 1 --archive archive --json | jq -c '.programs[0] | {present, matches} | select(.matches[0].label == "bwa")')
    jobident explain 2 --archive archive --json | jq -e --argjson one "$one" '.programs | map({present, matches}) == [range(40) | $one]'
}

@test "of many nodes it shows the busiest of each label, and of many tasks the flagged" {
    cd "$BATS_TEST_TMPDIR"
    make_program 1 1 own
    entry=$(program_entry own 1)
    archive_job 1 alice 2025-01-01 "$entry" '.nodes = [range(50) as $i | .nodes[0] | .node = "n\($i)" | .cpu_seconds = $i]
        | .nodes[7].dynamic = {"label": "john", category: "cracker", confidence: 0.9} | .nodes[20, 21].watch = "proc"'
    run -0 jobident explain 1 --archive archive
    like "$(grep -oE '^  n[0-9]+' <<<"$output" | xargs)" 'n7 n21 n49'
    like "$output" '.*47 more nodes, which --all shows:. +47  none:short; .*Of these, 1 may have missed.*'
    like "$(jobident explain 1 --archive archive --all | grep -cE '^  n[0-9]+')" 50
    like "$(jobident explain 1 --archive archive --json | jq '.nodes | length')" 50

    archive_job 100 alice 2025-01-01 "$entry" 'range(30) as $i | .job += $i | .array_job = 100 | .array_task = $i
        | .flags = (if $i == 17 then ["suspect"] else [] end)'
    like "$(jobident explain 100 --archive archive | grep -oE '^Job [0-9_]+|^26 more runs' | xargs)" 'Job 100_0 Job 100_1 Job 100_2 Job 100_17 26 more runs'
    like "$(jobident explain 100 --archive archive --all | grep -c '^Job') $(jobident explain 100 --archive archive --json | wc -l)" '30 30'
}
