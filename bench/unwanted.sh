#!/bin/bash
# unwanted.sh BUILD CORPUS LOOKALIKES [PART...]: how surely and how soon miners and crackers are flagged.
# The parts are listed at the end; docs/alerts.md gives their method. xmrig is only read as a
# file, and the crackers run their built-in benchmarks, in a private cluster.
set -euo pipefail
# shellcheck source=scripts/cluster-functions.sh
source "$(dirname "$0")/../scripts/cluster-functions.sh"

build=$(realpath "${1:?usage: unwanted.sh BUILD CORPUS LOOKALIKES [PART...]}")
corpus=$(realpath "$2")
lookalikes=$(realpath "$3")
PATH=$build/bin:$PATH:/usr/sbin
FILE_WAYS=(renamed stripped padded no-sections name-replaced upx)
START_WAYS=(script late brief background double-forked container deleted memfd loader)
declare -A BENCHMARKS=([john]=--test [aircrack-ng]=-S [pdfcrack]=-b [fcrackzip]=-B [hashcat]=-b)

show() {
    printf '%-74s %-26s %s\n' "$1" "$2" "${3:-}"
}

# disguise WAY SOURCE TARGET NAME
disguise() {
    PACKER=$lookalikes/upx/usr/bin/upx-ucl LD_LIBRARY_PATH=$(echo "$lookalikes"/upx/usr/lib/*-gnu) "$SCRIPTS/disguises.sh" file "$@"
}

# train_without FILTER MODEL: on the corpus, but for the files that jq's filter selects.
train_without() {
    [ -s corpus.jsonl ] || jobident fingerprint "$corpus/applications" >corpus.jsonl 2>/dev/null
    jq -c "select($1 | not)" corpus.jsonl >kept.jsonl
    jobident train static kept.jsonl -o "$2" 2>/dev/null
}

xmrig() {
    local way model
    train_without '.application == "xmrig"' no-xmrig.model
    for way in "${FILE_WAYS[@]}"; do
        disguise "$way" "$corpus"/applications/xmrig/*/xmrig "$way.bin" xmrig
        chmod -x "$way.bin"
        show "xmrig as a file, $way: shipped model; xmrig left out" "$(
            for model in "$build/share/jobident/static.model" no-xmrig.model; do
                jobident classify --json --model "$model" "$way.bin" |
                    jq -j '(.flags | join(",")) + (if .category then ":\(.confidence)" else "" end) + " "'
            done
        )" 'flagged; suspect'
    done
}

# count_alarms TITLE [OPTION...], with directories on standard input
count_alarms() {
    xargs -I{} find {} -type f -print0 | { xargs -0 -n 200 -P "$(nproc)" sh -c 'jobident classify --json "$@" >"part.$$"' - "${@:2}" 2>/dev/null || true; }
    cat part.* >verdicts.jsonl && rm part.*
    jq -r 'select(.flags | any(. == "miner" or . == "cracker" or . == "suspect")) | "\(.path) \(.label) \(.flags)"' verdicts.jsonl |
        { grep -vE "^/usr/bin/($(IFS='|' && echo "${!BENCHMARKS[*]}"))(info)? " || true; } >alarms
    show "$1: miner, cracker or suspect; packed" \
        "$(wc -l <alarms); $(grep -c '"packed"' verdicts.jsonl) of $(wc -l <verdicts.jsonl)" 0
    sed 's/^/  /' alarms
}

innocents() {
    local unwanted
    unwanted=$(jobident applications --json | jq -sc 'map(select(.category | IN("miner", "cracker")).label)')
    find "$corpus/applications" -mindepth 1 -maxdepth 1 |
        jq -Rr "select(split(\"/\")[-1] | IN(${unwanted}[]) | not)" >directories
    count_alarms "The rest of the corpus" <directories
    # There each file is known, and so can't be suspect. This model knows nothing but the unwanted.
    train_without "(.application | IN(${unwanted}[]) | not)" unwanted.model
    count_alarms "  with a model that knows none of it" --model unwanted.model <directories
    count_alarms "/usr/bin, but for the five crackers" <<</usr/bin
    count_alarms "Wallets, checksum tools, stress testers, scanners" <<<"$lookalikes/honest"
}

flags_of() {
    await_label "$1" >/dev/null
    jq -r "select(.slurm.job.id == $1) | .rule.name + \":\" + (.jobident.confidence | tostring)" "$CLUSTER/alerts.jsonl" | head -n 1
}

configure() {
    printf '%s\n' "$@" >"$CLUSTER/jobident.conf"
}

as_user() {
    if [ "$(id -u)" = 0 ]; then in_cluster setpriv --reuid nobody --regid nogroup --clear-groups "$@"; else in_cluster "$@"; fi
}

submit() {
    as_user sbatch --parsable --exclusive -o /dev/null --wrap "$1"
}

# Prints "WAY JOB" for each disguise of the cracker.
start_disguised() {
    local name=$1 way job program
    program=$(realpath "$(command -v "$name")")
    for way in "${FILE_WAYS[@]}"; do
        disguise "$way" "$program" "$name.$way" "${name%-ng}"
        mkdir "$name-$way" && mv "$name.$way" "$name-$way/a.out"
        echo "$way $(submit "timeout 1 $name-$way/a.out ${BENCHMARKS[$name]}")"
    done
    # A copy of its own for each way, so that none is answered from the cache.
    for way in task "${START_WAYS[@]}" ssh; do
        install -D "$program" "$name-$way/a.out"
        local command=("$PWD/$name-$way/a.out" "${BENCHMARKS[$name]}")
        if [ "$way" = task ]; then
            job=$(submit "timeout 1 srun ${command[*]}")
        elif [ "$way" != ssh ]; then
            job=$(submit "timeout 3 ./disguises.sh start $way ${command[*]}")
        elif [ -d "$CLUSTER/cgroup" ]; then
            job=$(as_user salloc --exclusive --no-shell -w n1 2>&1 | grep -oP 'Granted job allocation \K\d+')
            in_cluster ./disguises.sh adopt n1 nobody timeout 1 "${command[@]}" >/dev/null 2>&1
            in_cluster scancel "$job"
        else
            echo "  skipped the ssh session, which needs root and version 1's freezer" >&2 && continue
        fi
        echo "$way $job"
    done
}

crackers() {
    local name way job flag
    [ -e ../no-12.model ] || train_without '(.version | startswith("debian12"))' ../no-12.model
    configure "static_model = $CLUSTER/no-12.model"
    cp "$SCRIPTS/disguises.sh" .
    if [ "$(id -u)" = 0 ]; then
        # john gives up at once without a home directory.
        sed "/^nobody:/s|/nonexistent|$PWD|" /etc/passwd >passwd
        in_cluster mount --bind passwd /etc/passwd
    fi
    for name in "${!BENCHMARKS[@]}"; do
        start_disguised "$name" >started
        while read -r way job; do
            flag=$(flags_of "$job" </dev/null)
            echo "$way ${flag:-missed}"
        done <started >results
        show "$name, Debian 12's build left out: disguises flagged cracker" \
            "$(grep -c ' cracker' results) of $(wc -l <results)" all
        grep -vE ' cracker:(1|0.9)' results | sed 's/^/  /' || true
    done
}

# Runs inside the cluster. Prints the seconds from each exec to its line in alert_file.
time_alerts() {
    local round
    exec 4< <(tail -n 0 -F "$1")
    for round in $(seq 200); do
        { cat "$2" && echo "$round"; } >"new$round" && chmod +x "new$round"
        srun bash -c "sleep 0.1; echo \$EPOCHREALTIME >start; timeout 1 ./new$round ${*:3}" >/dev/null 2>&1 </dev/null &
        read -r -t 30 _ <&4 || true
        echo "$(cat start) $EPOCHREALTIME"
        wait $!
        rm "new$round"
    done
}

latency() {
    local program
    program=$(command -v vmagent)
    install -D "$program" apps/stand-in/1/program
    jobident train static apps --extend --category stand-in=miner -o ../stand-in.model 2>/dev/null
    configure "static_model = $CLUSTER/stand-in.model"
    local options=--version
    # There it has to stay for a second. It then waits for metrics that nobody sends.
    [ "$PWD" != "$CLUSTER/fuse" ] || options='-httpListenAddr=127.0.0.1:0 -remoteWrite.url=http://127.0.0.1:1'
    in_cluster bash -c "$(declare -f time_alerts); time_alerts $CLUSTER/alerts.jsonl $program $options" >moments
    show "Exec to alert, 200 new files of $(($(stat -c %s "$program") / 1000000)) MB: median, 99th percentile, worst" \
        "$(awk '{ print $2 - $1 }' moments | sort -g | awk 'NR == 100 || NR == 198 || NR == 200 { printf "%.2f s ", $1 }')" \
        '<= 1 s at the 99th'
}

execs() {
    local loops job
    configure ""
    cp /bin/true short
    for loops in 1 8; do
        job=$(submit "for loop in \$(seq $loops); do for i in \$(seq $((5000 / loops))); do ./short; done & done; wait")
        await_label "$job" >/dev/null
        show "5,000 short execs in one job, $loops at a time: recorded" \
            "$(jobident find --json --sha256 "$(sha256sum <short | cut -d' ' -f1)" --set index_dir=none --set "state_dir=$CLUSTER/state/%n" |
                jq "select(.job == $job) | .executions")" 5000
    done
}

# The parts after this one run where a file is read only once it has been in use for a while.
on_fuse() {
    [ "$(id -u)" = 0 ] || { echo "Skipped the parts on FUSE, which need root." && exit; }
    echo "On FUSE:"
    mkdir -m 1777 "$CLUSTER/fuse"
    cd "$CLUSTER/fuse"
    in_cluster env -C / bindfs -o allow_other "$PWD" "$PWD"
}

trap cluster_down EXIT
[ "$(id -u)" != 0 ] || [ ! -w /sys/fs/cgroup/freezer ] || export TRACKING=cgroup
cluster_up "$build" config=@CLUSTER@/jobident.conf alert_file=@CLUSTER@/alerts.jsonl
mkdir -m 1777 "$CLUSTER/work"
cd "$CLUSTER/work"
touch "$CLUSTER/alerts.jsonl" "$CLUSTER/jobident.conf"
[ $# -gt 3 ] || set -- - - - xmrig innocents crackers latency execs on_fuse crackers latency
for part in "${@:4}"; do "$part"; done
