#!/usr/bin/env bats
# jobident train dynamic and evaluate dynamic, with more runs than they may learn from.
# shellcheck disable=SC2016,SC2154 # The filters are jq's, and bats sets stderr.

load ../../support/series

# archived FIRST-JOB COUNT LABEL LEVEL [JQ-FILTER]: jobs of one user whose only metric is near that level.
archived() {
    mkdir -p archive
    jq -cn --argjson first "$1" --argjson count "$2" --arg name "$3" --argjson level "$4" '
        range($first; $first + $count) as $job | ($level * (1 + $job % 7 / 50)) as $x
        | {format: 1, cluster: "site", job: $job, start: $job, "end": $job, user: "ada",
           programs: [{"label": $name, confidence: 0.9, cpu_seconds: 1}],
           nodes: [{node: "n1", source: "sampler", cpu_seconds: 1, features: {load: [$x, $x, $x, 0, 0, 0, $x, $x, $x, $x, $x]}}]}
        | '"${5:-.}" >>archive/jobs.jsonl
}

train() {
    jobident train dynamic --from-archive --archive archive "$@" 2>&1
}

@test "applications and users share the runs, and the same seed gives the same model" {
    archived 1 500 small 1 '.array_job = 1'
    archived 1000 1 small 1 '.user = "bo" | .nodes = [range(200) as $_ | .nodes[0]]'
    archived 2000 5 small 1 '.user = "user\(.job)"'
    archived 3000 90 large 100 '.user = "user\(.job)"'
    archived 4000 3 rare 1e4
    like "$(train --max-runs 23 -o first.model)" \
        '.*left out 579 of 602 runs, since --max-runs is 23 .*small from 10 runs of 7 users.*large from 10 runs of 10 users.*rare from 3 runs of 1 user.*'
    train --max-runs 23 -o second.model
    cmp first.model second.model
    train --max-runs 23 --seed 1 -o third.model
    run -1 cmp -s first.model third.model
    like "$(train --max-runs 500 -o capped.model)" '.*small from 41 runs of 7 users.*'
}

@test "a user's large array leaves room for their earlier jobs" {
    archived 1 4 solver 1 '.end = .job * 86400'
    archived 1000000 200 solver 1e4 '.array_job = 1000000'
    archived 100 8 copier 100 '.user = "user\(.job)"'
    archived 200 1 unknown 1
    train --max-runs 200 -o fair.model
    train -o latest.model
    like "$(jobident explain 200 --archive archive --json --set dynamic_model=fair.model | jq -r '.nodes[0].present.label')" solver
    like "$(jobident explain 200 --archive archive --json --set dynamic_model=latest.model | jq -r '.nodes[0].present.label')" unknown
}

@test "a job whose label has changed outdates the model, even if it is not chosen again" {
    archived 1 3 small 1
    archived 10 3 large 100
    train -o live.model
    archived 100 20 small 1
    archived 200 20 large 100
    like "$(train --max-runs 10 -o live.model)" '.*live.model: kept, .*'
    archived 1 1 large 1 '.relabelled = [{time: 1}]'
    like "$(train --max-runs 10 -o live.model)" '.*has learnt from 1 runs whose labels have changed.*from 10 runs with.*'
}

@test "a large training is scored and evaluated on a sample" {
    for level in 1 2 3 4 5 6; do archived "${level}000" 670 "code$level" "1e$level" '.user = "user\(.job % 67)"'; done
    like "$(train -o large.model)" '.*on 2000 held-out runs: new model 1.000.*6 applications, from 4020 runs.*'
    run -0 --separate-stderr jobident evaluate dynamic --from-archive --archive archive --protocol only-unseen-application --json
    like "$stderr" '.*left out in 5 groups.*'
    like "$(jq -c '[.. | .trainings? | numbers]' <<<"$output")" '\[5\]'
}

@test "with --max-runs an extended model stops growing, and keeps each application and the new runs" {
    echo file,label,input,job >new.csv
    for n in 1 2 3 4 5; do
        series 8 1 1e10 $n >"giant$n.csv"
        echo "giant$n.csv,giant,$n,giant$n" >>new.csv
    done
    for _ in 1 2; do
        like "$(jobident train dynamic new.csv --extend --base site.model --max-runs 12 -o site.model 2>&1)" \
            '.*left out 5 of the 17 old and new runs.*4 applications, from 12 runs.*'
    done
    like "$(labels_of --series --model site.model giant5.csv runs/{solver,copier,sorter}4.csv)" 'giant solver copier sorter'
    like "$(jobident train dynamic new.csv --extend --base site.model -o site.model 2>&1)" '.*from 17 runs with.*'
}

@test "an index is cut only by --max-runs, which needs a number" {
    like "$(jobident train dynamic index.csv --max-runs 6 -o model 2>&1)" '.*left out 6 of the 12 runs.*copier from 2 runs of 2 inputs.*'
    for bad in 1 -5 1e4 '' 99999999999999999999; do
        refuses 2 '--max-runs needs a whole number from 2 .*' train dynamic index.csv --max-runs "$bad" -o model
    done
}
