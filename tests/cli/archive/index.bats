#!/usr/bin/env bats
# The index of the archive: where it lies, whom it shows what, and what purge does to it.
# shellcheck disable=SC2154,SC2030,SC2031

load ../../support/records

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    make_program 1 1 hers && make_program 1 2 rebuilt && make_program 2 1 his
    archive_job 1 alice 2025-01-01 "$(program_entry hers 1)" '.programs[0].flagged_libraries = {"abcdef0123456789": "/lib/x.so"}'
    archive_job 2 bob 2025-01-02 "$(program_entry his 1)" '.array_job = 9 | .array_task = 4 |
        .programs[0] += {script: {path: "/home/bob/run.py", sha256: "0123456789abcdef"}, packages: [{name: "Lab_Tools"}]}'
    archive_job 3 alice 2025-01-02 "$(program_entry rebuilt 1)" '.het_job = 8 | .het_offset = 1'
    rm -r tree.*
    cp "$BUILD/share/jobident/static.model" .
}

# Other users cannot enter bats's directories, nor perhaps the build's.
setup() {
    top=$(mktemp -d /tmp/jobident-test.XXXXXX) && chmod 755 "$top" && cd "$top" || return
    cp -r "$BATS_FILE_TMPDIR"/{archive,hers,his} . && ln -s "$BATS_FILE_TMPDIR/static.model" .
    use_own_settings
    export XDG_CACHE_HOME=$top/cache
    HERS=$(sum_of hers)
}

teardown() {
    rm -rf "$top"
}

jobs_that() {
    jobident find --json "$@" | jq .job | xargs
}

indexes_in() {
    find "$@" -type f -name index.sqlite | wc -l
}

share_with_others() {
    [ "$(id -u)" = 0 ] || skip "this needs root"
    cp "$BUILD/bin/jobident" . && chmod -R a+rX . && mkdir -m 1777 indexes
    echo "index_dir = $top/indexes" >>jobident.conf
}

# as USER ARGUMENT...
as() {
    setpriv --reuid "$1" --regid "$1" --clear-groups ./jobident "${@:2}" --set config=jobident.conf
}

@test "find, explain and correct print the same with the index and without it" {
    printf '%s\n' rubbish '{"format":9,"cluster":"c","job":2,"start":1,"end":2}' >>archive/c/2025-01-01.jsonl
    printf '{"format":1,"cluster":"c","job":2' >>archive/c/2025-01-02.jsonl
    while read -r wanted call; do
        read -ra words <<<"$call"
        run jobident "${words[@]}" --set index_dir=none
        like "$output" ".*$wanted.*"
        expected="$status $output"
        run jobident "${words[@]}"
        diff <(echo "${expected% at 2*}") <(echo "$status ${output% at 2*}")
    done <<END
alice.*same-file find --sha256 ${HERS^^}
alice.*loaded find --sha256 abcdef012345
bob.*script find --sha256 0123456789ab
bob.*script find --json --script bob/run.py
bob.*package find --package lab-tools
same-file.*similar find --like hers
damaged.*upgrade.*none.of.the.3.jobs find --sha256 ffffffffffff
Job.9_4 explain 9_4
Job.9_4 explain 2
Job.8.1 explain 8
wavesim correct 1 wavesim --dry-run
wavesim correct ${HERS:0:12} wavesim --scope family --force --dry-run
END
    like "$(indexes_in cache)" 1
}

@test "it lies in the cache directory, for its user alone, and index_dir moves it or turns it off" {
    like "$(jobs_that --sha256 "$HERS" --set index_dir=none)" 1
    [ ! -e cache ]
    (umask 0 && jobs_that --sha256 "$HERS")
    like "$(stat -c %a cache cache/jobident/index-"$(id -u)"-*{,/index.sqlite} | xargs)" '700 700 600'
    mkdir home && XDG_CACHE_HOME='' HOME=$top/home jobs_that --sha256 "$HERS"
    like "$(jobs_that --sha256 "$HERS" --set index_dir=elsewhere)" 1
    like "$(indexes_in home/.cache/jobident elsewhere)" 2
}

@test "without a usable place the commands work, and say why only if index_dir is set" {
    touch cache
    run --separate-stderr jobident find --sha256 "$HERS"
    like "$status $output $stderr" '0 CLUSTER.*alice.*hers '
    run --separate-stderr jobident find --sha256 "$HERS" --set index_dir=cache/below
    like "$status $output" '0 CLUSTER.*alice.*'
    like "$stderr" 'jobident: cannot keep an index of the archive \(see index_dir\): cache/below.*: Not a directory'
}

@test "an index that does not fit is removed, and is not tried again that day" {
    jq -c '.job = range(10; 900) | del(.programs[].sketches)' archive/c/2025-01-01.jsonl >archive/c/more.jsonl
    like "$(ulimit -f 200 && jobs_that --script run.py --set index_dir=small 2>&1)" '.*there is no room for it.2'
    like "$(jobs_that --script run.py --set index_dir=small 2>&1)" '.*remove small/index-.*/full to try again today.2'
    like "$(indexes_in small)" 0
    rm small/*/full
    like "$(jobs_that --script run.py --set index_dir=small 2>&1) $(indexes_in small)" '2 1'
    # Nor does a limit that comes later end the command.
    echo >>archive/c/2025-01-01.jsonl
    like "$(ulimit -f 200 && jobs_that --script run.py)" 2
    like "$(ulimit -f 200 && jobs_that --script run.py --set index_dir=small 2>&1)" '.*larger than ulimit -f allows.2'
    # An index that cannot be written does not keep what has left the archive.
    grep -qr /home/bob small && sed -i /bob/d archive/c/2025-01-02.jsonl
    like "$(ulimit -f 200 && jobs_that --script run.py --set index_dir=small)" ''
    run ! grep -qr /home/bob small
}

@test "hosts that share a home directory have an index each, and one that is idle for a month goes" {
    unshare --uts true || skip "this needs a namespace for the host's name"
    unshare --uts bash -c "hostname login2 && jobident explain 1 --set config=jobident.conf"
    jobident explain 1
    like "$(indexes_in cache) $(indexes_in cache/jobident/*-login2-*)" '2 1'
    touch -d '31 days ago' cache/jobident/*
    jobident explain 1
    like "$(indexes_in cache) $(echo cache/jobident/*-login2-*)" '1 .*\*.*'
}

@test "a reader who loses access to a file no longer gets its records, and the index forgets them" {
    share_with_others
    as daemon find --script run.py | grep bob
    grep -qr /home/bob indexes
    chmod 600 archive/c/2025-01-02.jsonl
    run --separate-stderr as daemon find --script run.py
    like "$status $output" '1 '
    like "$stderr" '.*2025-01-02.jsonl: Permission denied.*none of the 1 jobs.*'
    run ! grep -qr /home/bob indexes
    chmod 700 archive
    run ! as daemon find --script run.py
    run ! grep -qr alice indexes
}

@test "nobody can read another's index, and one that another user could have made is not used" {
    share_with_others
    jobs_that --sha256 "$HERS"
    place=$(echo indexes/index-0-*)
    run ! setpriv --reuid daemon cat "$place/index.sqlite"
    chown -R daemon "$place" && : >"$place/index.sqlite"
    like "$(jobs_that --sha256 "$HERS" 2>&1)" '.*belongs to user 1.*1'
    mv "$place" planted && ln -s "$top/planted" "$place" && chown -h daemon "$place"
    like "$(jobs_that --sha256 "$HERS" 2>&1)" '.*belongs to user 1.*1'
    [ ! -s planted/index.sqlite ]
    rm "$place" && chmod -t indexes
    like "$(jobs_that --sha256 "$HERS" 2>&1)" '.*other users can write to it.*1'
    like "$(indexes_in indexes)" 0
}

@test "purge removes the index, and a dry run does not" {
    jobident explain 1 && jobident explain 1 --set index_dir=elsewhere
    like "$(jobident purge --user alice --dry-run --set index_dir=elsewhere 2>&1)" '.*would remove 2 indexes.*'
    like "$(grep -lr alice cache elsewhere | wc -l)" 2
    like "$(jobident purge --user alice --set index_dir=elsewhere 2>&1)" ".*removed 2 indexes.*not reached:.*other users' indexes.*"
    run ! grep -qr alice cache elsewhere archive
    like "$(jobs_that --script run.py)" 2
}

@test "root's purge takes other users' indexes in index_dir, and those elsewhere forget at their next use" {
    share_with_others
    mkdir home && chown bin home
    as daemon find --sha256 "$HERS" && as bin find --sha256 "$HERS" --set index_dir=home
    ln -s "$top"/home/index-* indexes/index-5-link
    mkdir -p indexes/index-6-odd/index.sqlite
    jobident purge --user alice
    like "$(indexes_in indexes)" 0
    grep -qr alice home
    as bin find --script run.py --set index_dir=home | grep bob
    run ! grep -qr alice home
}

@test "purge --expired erases old days from its own index, and removes indexes that are idle for a week" {
    jobident explain 1
    mkdir "cache/jobident/index-$(id -u)-"{idle,busy} && touch "cache/jobident/index-$(id -u)-"{idle,busy}/index.sqlite
    touch -d '8 days ago' cache/jobident/*-idle
    rm archive/c/2025-01-02.jsonl
    grep -qr /home/bob cache
    jobident purge --expired --set archive_days=36500
    run ! grep -qr /home/bob cache
    grep -qr alice cache
    jobident purge --expired --set archive_days=1
    run ! grep -qr alice cache
    like "$(indexes_in cache) $(indexes_in cache/jobident/*-busy)" '2 1'
}
