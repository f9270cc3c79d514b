#!/bin/bash
# run.sh BUILD SECONDS SEED NAME...
# Runs the fuzz targets one after another, each for its part of the time, and fails if one finds
# something. BUILD/corpus keeps what they have learnt, and BUILD/findings the inputs that failed.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
build=$(realpath "$1") seconds=$2 seed=$3
shift 3
cd "$here/../.."
each=$((seconds / $# > 1 ? seconds / $# : 1))
export UBSAN_OPTIONS=print_stacktrace=1
TIMEFORMAT='%R %U %S'

# A target that fails can't tidy up.
TMPDIR=$(mktemp -d)
export TMPDIR
trap 'rm -rf "$TMPDIR"' EXIT

mkdir -p "$build"/{logs,findings}
"$here/make-seeds.sh" "$build/corpus"

status=0
printf '%-16s %12s %8s %8s %8s\n' target executions edges wall cpu
for name; do
    log=$build/logs/$name result=
    corpus=("$build/corpus/$name")
    mkdir -p "${corpus[0]}"
    [ ! -d "$here/seeds/$name" ] || corpus+=("$here/seeds/$name")
    times=$({ time "$build/bin/fuzz_$name" -seed="$seed" -max_total_time="$each" -timeout=25 -print_final_stats=1 \
        -dict="$here/words.dict" -close_fd_mask=3 -artifact_prefix="$build/findings/$name-" "${corpus[@]}" >"$log" 2>&1; } 2>&1) || result=FAILED
    awk -v name="$name" -v times="$times" -v result="$result" '
        $3 == "cov:" { edges = $4 }
        /^stat::number_of_executed_units/ { executions = $2 }
        END {
            split(times, time)
            printf "%-16s %12d %8d %7.1fs %7.1fs %s\n", name, executions, edges, time[1], time[2] + time[3], result
        }' "$log"
    if [ -n "$result" ]; then
        status=1
        { grep -E 'ERROR|runtime error|not true|^ +#[0-9] |written to' "$log" || tail "$log"; } >&2
    fi
done
exit $status
