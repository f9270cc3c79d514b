#!/usr/bin/env bats
# Explaining and correcting real jobs, and rewriting, repairing and removing their comments.
# shellcheck disable=SC2154,SC2153

load ../../support/cluster

OURS='jobident[static=unknown dynamic=none:short nodes=1/1]'
TEXT="Ticket #42: Bob's \"Big\" run, C:\\dir 100% é "
JSON='{ "cost": 3.10, "path": "a\/b" }'

# job_with_comment TEXT: it has that AdminComment before it starts.
job_with_comment() {
    local job
    job=$(submit --hold './own-code 300')
    in_cluster scontrol update job "$job" "AdminComment=$1" && in_cluster scontrol release "$job" && echo "$job"
}

archived_runs() {
    (($(cat "$CLUSTER"/state/*/archive/private/*.jsonl 2>/dev/null | jq -s 'unique_by([.job, .start]) | length') >= $1))
}

setup_file() {
    # A node's second look would repair comments before annotate could.
    start_cluster recheck_wait=0 static_model=@CLUSTER@/work/static.model
    [ -z "${NO_CLUSTER:-}" ] || return 0
    export BEGAN=$EPOCHSECONDS PLAIN WITH_TEXT WITH_JSON WITH_JOBSTATS REBUILT ACCUSED THIN ARRAY HET REQUEUED
    make_program 1 2 rebuilt && make_program 1 3 later && make_program 5 1 other
    make_program 3 1 apps/digger/1/dig && make_program 3 2 honest
    make_program 4 1 apps/flow/1/lib/libflow.so.1 -shared -fPIC -Wl,-soname,libflow.so.1 -Dmain=flow
    thin_main flow apps/flow/1/lib/libflow.so.1 apps/flow/1/run
    thin_main flow apps/flow/1/lib/libflow.so.1 thin -O2 "-Wl,-rpath,$PWD/apps/flow/1/lib"
    jobident train static apps --category digger=miner -o static.model
    REQUEUED=$(submit -w n1 --requeue '[ -e once ] || { ./other 300; touch once; sleep 60; }; ./other 300')
    PLAIN=$(submit './own-code 300') REBUILT=$(submit './rebuilt 300') ACCUSED=$(submit './honest 300') THIN=$(submit './thin 300')
    WITH_TEXT=$(job_with_comment "$TEXT") WITH_JSON=$(job_with_comment "$JSON") WITH_JOBSTATS=$(job_with_comment JS1:H4sIAAAA)
    ARRAY=$(submit --array 1-2 './other 300')
    HET=$(submit -w n1 : -w n2 'srun ./other 300 : ./other 300')
    eventually test -e once
    requeue "$REQUEUED"
    # Slurm would wait for two minutes. A job that is soon back on the same node may get no prolog
    # and so no private /tmp, and fails.
    eventually archived_runs 12
    in_cluster scontrol update job "$REQUEUED" ReqNodeList=n2 StartTime=now
    eventually archived_runs 13
    eventually all_labelled
}

comments() {
    in_cluster sacct -n -P -X -D -S "$(date -d "@$BEGAN" +%FT%T)" -o JobID,AdminComment,SystemComment
}

all_labelled() {
    (($(comments | grep -c 'dynamic=none:short') == 13))
}

as_admin() {
    in_cluster jobident "$@" --set "config=$CLUSTER/jobident.conf" --set "state_dir=$CLUSTER/state/%n" \
        --set "static_model=$CLUSTER/work/static.model"
}

@test "explain finds a task, a component and each run of a requeued job" {
    like "$(as_admin explain --json "${ARRAY}_2" | jq -r '[.id, .programs[0].path] | join(" ")')" "${ARRAY}_2 $PWD/other"
    like "$(as_admin explain --json "$HET+1" | jq -r '[.id, .nodes[0].node] | join(" ")')" "$HET\+1 n2"
    like "$(as_admin explain --json "$REQUEUED" | jq .run | xargs)" '1 2'
    like "$(as_admin explain "$ACCUSED")" ".*flags=miner\].*$PWD/honest.*$(sum_of honest).*NEAREST.*n[12]: none:short.*static +[0-9a-f]{16}, which is the present one.*"
}

@test "annotate repairs comments that were lost later, at a limited rate, and leaves the rest" {
    before=$(comments)
    set_comment "$PLAIN" ''
    set_comment "$REBUILT" 'another tool'
    set_comment "$REQUEUED" ''
    start=${EPOCHREALTIME/./}
    like "$(as_admin annotate --since "@$BEGAN" --rate 3 --json | jq -r 'select(.result != "unchanged").job' | sort -n | xargs)" "$REQUEUED $REQUEUED $PLAIN $REBUILT"
    # Before the fourth run, three have been read, written, committed and read back.
    ((${EPOCHREALTIME/./} - start >= 4000000))
    [ "$(without_use "$(column_of "$REBUILT" AdminComment)")" = "another tool $OURS" ]
    [ "$(comments | sed 's/another tool //')" = "$before" ]
}

@test "annotate leaves a run alone whose record may be unreadable or newer" {
    mkdir -p partial/private
    { record_of "$PLAIN" && record_of "$PLAIN" | jq -c '.format = 2' && record_of "$THIN"; } >partial/private/day.jsonl
    before=$(column_of "$PLAIN" AdminComment) accused=$(column_of "$ACCUSED" AdminComment) thin=$(column_of "$THIN" AdminComment)
    for job in "$PLAIN" "$ACCUSED" "$THIN"; do set_comment "$job" ''; done
    results() { jq -rs "map(select(.job == ($PLAIN, $ACCUSED, $THIN))) | sort_by(.job)[].result" <<<"$output" | xargs; }
    run -1 --separate-stderr as_admin annotate --since "@$BEGAN" --archive partial --dry-run --json
    like "$(results)" 'kept no-data would-write'
    like "$stderr" '.*day.jsonl:2: has format 2.*'
    ln -s /not/mounted partial/private/other.jsonl
    run -1 --separate-stderr as_admin annotate --since "@$BEGAN" --archive partial --dry-run --json
    like "$(results)" 'kept kept would-write'
    set_comment "$PLAIN" "$before" && set_comment "$ACCUSED" "$accused" && set_comment "$THIN" "$thin"
}

@test "a correction reaches past comments, the archive's readers and new jobs, and can be undone" {
    before=$(comments)
    like "$(as_admin annotate --relabel 2>&1)" 'jobident: 13 jobs, 13 unchanged.*'
    as_admin correct "$PLAIN" wavesim --category cfd --reason 'asked its author'
    as_admin correct "$ACCUSED" unknown
    as_admin train static --from-corrections
    new=$(submit './later 300')
    like "$(as_admin annotate --relabel --dry-run | grep -c would-write)" 6
    [ "$(comments | head -n 13)" = "$before" ]
    # The static model is new, and root evaluates it only as helper_user.
    if [ "$(id -u)" = 0 ]; then
        run -1 as_admin annotate --relabel --dry-run --set helper_user=root --set index_dir=none
        like "$output" '.*job [0-9]+: helper_user is "root".*; not trying the other jobs.*'
        # The index has kept the verdicts of the first dry run, so no file is classified again.
        like "$(as_admin annotate --relabel --dry-run --set helper_user=root | grep -c would-write)" 6
    fi

    as_admin annotate --relabel --reason 'ticket 7'
    named=$(without_use "${OURS/unknown/wavesim:1.00}")
    [ "$(without_use "$(column_of "$WITH_TEXT" AdminComment)")" = "$TEXT $named" ]
    [ "$(without_use "$(column_of "$WITH_JOBSTATS" AdminComment,SystemComment)")" = "JS1:H4sIAAAA|$named" ]
    [ "$(without_use "$(column_of "$ACCUSED" AdminComment)")" = "$OURS" ]
    like "$(column_of "$THIN" AdminComment)" 'jobident\[static=flow:.*'
    like "$(as_admin explain "$REBUILT")" ".*wavesim \(cfd\), by correction 1.*On the node it was: unknown.*Relabelled by [^ ]+ at [^ ]+: ticket 7.*Correction 1 .*: asked its author.*"
    like "$(as_admin find --sha256 "$(sum_of rebuilt)" --json | jq -r .label)" wavesim
    like "$(as_admin families --json | jq -r '.paths[]' | grep -c -e own-code -e rebuilt)" 0
    like "$(await_label "$new")" "jobident\[static=wavesim:$SURE .*"
    like "$(as_admin annotate --relabel 2>&1)$(as_admin annotate --since "@$BEGAN" 2>&1 >/dev/null)" '(jobident: 14 jobs, 14 unchanged; the archive lacked 0){2}'

    as_admin correct --undo 1 && as_admin correct --undo 2
    as_admin train static --from-corrections
    as_admin annotate --relabel
    [ "$(comments | head -n 13)" = "$before" ]
    like "$(as_admin explain --json "$ACCUSED" | jq -c '[.flags, (.relabelled | length)]')" '\[\["miner"\],2\]'
}

# change_record JOB JQ-FILTER
change_record() {
    local file
    for file in "$CLUSTER"/state/*/archive/private/*.jsonl; do
        jq -c "if .job == $1 then $2 else . end" "$file" >changed && cat changed >"$file"
    done
}

@test "relabelling needs only new models, and a corrected flag goes even where a node is missing" {
    mkdir -p more/tide/1 && cp other more/tide/1/tide
    jobident train static more --extend --base static.model -o more.model
    # These jobs were too short for features, so they get made-up ones.
    for job in "$PLAIN" "$WITH_TEXT" "$WITH_JSON" "$WITH_JOBSTATS" "$THIN" "$HET"; do
        change_record "$job" ".nodes[0].features.load = [range(11) | $((job == THIN || job == HET ? 1 : 1000)) + $job / 1000]"
    done
    for job in "$PLAIN" "$WITH_TEXT" "$WITH_JSON" "$WITH_JOBSTATS"; do as_admin correct "$job" solver --dynamic; done
    as_admin correct "$HET+0" copier --dynamic
    as_admin train dynamic --from-archive -o dynamic.model
    as_admin correct --undo 3
    as_admin correct "$REBUILT" writer --dynamic
    as_admin correct "$ACCUSED" unknown --scope job
    change_record "$ACCUSED" '.nodes = []'
    set_comment "$ACCUSED" 'jobident[static=digger:0.99 dynamic=none:running nodes=0/1 flags=miner]'
    in_cluster jobident annotate --relabel --set "config=$CLUSTER/jobident.conf" --archive "$CLUSTER"/state/*/archive \
        --set "static_model=$PWD/more.model" --set "dynamic_model=$PWD/dynamic.model"
    like "$(column_of "${ARRAY}_1" AdminComment)" 'jobident\[static=tide:1.00 .*'
    like "$(column_of "$PLAIN" AdminComment)" "jobident\[static=unknown dynamic=solver:$SURE nodes=1/1\]"
    like "$(column_of "$REBUILT" AdminComment)" 'another tool jobident\[static=unknown dynamic=writer:1.00 nodes=1/1\]'
    like "$(column_of "$ACCUSED" AdminComment)" 'jobident\[static=unknown dynamic=none:no-data nodes=0/1\]'
}

# would_change OPTION...: the jobs that a relabelling would write. It checks that neither what the index remembers nor
# --changed-only makes a difference.
would_change() {
    local way expected found
    for way in --set=index_dir=none '' --changed-only; do
        found=$(in_cluster jobident annotate --relabel --dry-run --json --set "config=$CLUSTER/jobident.conf" $way \
            --archive "$CLUSTER"/state/*/archive --set "static_model=$PWD/more.model" --set "dynamic_model=$PWD/dynamic.model" "$@" |
            jq -c 'select(.result != "unchanged")')
        [ "$found" = "${expected=$found}" ] || { echo "$way: $found" && return; }
    done
    jq .job <<<"$found" | sort -nu | xargs
}

@test "relabelling remembers nothing beyond a change of what it rests on" {
    like "$(would_change)" ''
    printf '[tide]\nexecutables = tide\n[vasp]\nexecutables = rebuilt\n' >catalogue.conf
    like "$(would_change --set "catalogue_file=$PWD/catalogue.conf")" "$REBUILT"
    like "$(would_change)" ''
    like "$(would_change --set "static_model=$PWD/static.model")" "$REQUEUED [0-9 ]+"
    like "$(would_change)" ''
    as_admin correct "$THIN" drifter --dynamic
    like "$(would_change)" "$THIN"
    as_admin train dynamic --from-archive -o other-dynamic.model
    as_admin correct --undo "$(jq -s 'map(.id) | max' "$CLUSTER/jobident-corrections.jsonl")"
    like "$(would_change)" ''
    like "$(would_change --set "dynamic_model=$PWD/other-dynamic.model")" "(.* )?$THIN( .*)?"
    like "$(would_change --set "dynamic_model=$PWD/other-dynamic.model" --user somebody-else)" ''
    like "$(would_change --set "dynamic_model=$PWD/other-dynamic.model" --static-only)" ''
}

@test "--changed-only reads no comment of an unchanged record, but finishes an interrupted relabelling" {
    as_admin correct "$PLAIN" finisher --scope job
    relabel() {
        as_admin annotate --relabel --json --set "dynamic_model=$PWD/dynamic.model" "$@" |
            jq 'select(.result == "written").job' | sort -nu | xargs
    }
    old=$(column_of "$PLAIN" AdminComment)
    like "$(relabel --changed-only)" "(.* )?$PLAIN( .*)?"
    before=$(comments)
    set_comment "$PLAIN" "$old"
    like "$(relabel --changed-only)" "$PLAIN"
    [ "$(comments)" = "$before" ]
    like "$(relabel --changed-only)" ''
    like "$(as_admin annotate --relabel --changed-only --json --set "dynamic_model=$PWD/dynamic.model" 2>&1)" \
        'jobident: 14 jobs, 14 unchanged; the archive lacked 0'
    set_comment "$PLAIN" "$old"
    like "$(relabel)" "$PLAIN"
}

@test "annotate --remove leaves what others wrote to the byte" {
    before=$(comments)
    as_admin annotate --remove --since "@$BEGAN" --dry-run | grep -q would-remove
    as_admin annotate --remove --since "@$BEGAN" --user somebody-else
    [ "$(comments)" = "$before" ]

    as_admin annotate --remove --since "@$BEGAN"
    [ "$(column_of "$WITH_TEXT" AdminComment)" = "$TEXT" ]
    [ "$(column_of "$WITH_JSON" AdminComment)" = "$JSON" ]
    [ "$(column_of "$WITH_JOBSTATS" AdminComment,SystemComment)" = 'JS1:H4sIAAAA|' ]
    [ "$(column_of "$PLAIN" AdminComment,SystemComment)" = '|' ]
    like "$(comments | grep -c jobident)" 0
}

@test "purge takes a user's records from every node's archive" {
    as_admin purge --user "$(column_of "$PLAIN" User)"
    like "$(find "$CLUSTER"/state/*/archive -type f)" ''
    run -1 as_admin explain "$PLAIN"
    like "$output" "jobident: the archive has no record of job $PLAIN.*"
}
