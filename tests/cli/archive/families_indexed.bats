#!/usr/bin/env bats
# families and report print the same with the index as without it, also from what the index remembers.

load ../../support/common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export TZ=UTC XDG_CACHE_HOME=$PWD/cache
    /usr/bin/python3 "$ROOT/scripts/made-up-jobs.py" --large . 900
    DAYS=(archive/example/*.jsonl)
}

listings() {
    jobident families --json --archive archive "$@" 2>&1 || echo "status $?"
    jobident report jobs.txt --unknown --json --archive archive "$@" 2>&1 || echo "status $?"
    jobident report jobs.txt --by application --json --archive archive "$@" 2>&1 || echo "status $?"
}

is_same_with_index() {
    listings --set index_dir=none >expected
    diff expected <(listings) && diff expected <(listings)
}

@test "the listings follow the archive as it grows, is revised and loses days" {
    is_same_with_index
    (($(jobident families --json --archive archive | jq -s 'map(select(.builds | length > 1)) | length') > 3))
    cp expected before

    # A build whose first line goes has other sketches in a later line. One file has no SHA-256, and one damaged sketches.
    mapfile -t unknown < <(grep -h -m1 '"static":\[{"label":"unknown"' "${DAYS[@]}")
    {
        jq -c --argjson other "${unknown[-1]}" '.job = 1 | .programs[0].sketches = $other.programs[0].sketches' <<<"${unknown[0]}"
        jq -c '.job = 2 | del(.programs[0].sha256)' <<<"${unknown[1]}"
        jq -c '.job = 3 | .programs[0] += {sha256: "ab", sketches: {words: "?"}}' <<<"${unknown[2]}"
        jq -c '.relabelled = [{time: 1}] | .programs[0].label = "named"' <<<"${unknown[3]}"
    } >>"${DAYS[-1]}"
    sed -i '5s/jobident\[.*\]//' jobs.txt
    is_same_with_index
    run -1 cmp -s before expected

    rm "${DAYS[@]:0:120}"
    echo '{"format":1,"cluster":"example","job":4,"sta' >>"${DAYS[-2]}"
    is_same_with_index
    grep -q 'status 1' expected
}
