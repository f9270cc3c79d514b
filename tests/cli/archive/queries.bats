#!/usr/bin/env bats
# The code in docs/queries.md gives the same answers as jobident.

load ../../support/common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    /usr/bin/python3 "$ROOT/scripts/made-up-jobs.py" --large . 60
    local days=(archive/example/*.jsonl)
    local last=${days[-1]} first
    first=$(head -n 1 "${days[0]}")
    # In each case, the line that counts has a label of its own.
    variant() { jq -c ".job = $1 | .programs[0].label = \"$2\" | ${3:-.}" <<<"$first"; }
    {
        variant 1 fuller '.nodes += .nodes' && variant 1 lesser '.relabelled = [{time: 1}]'
        variant 2 twice '.relabelled = [{time: 1}, {time: 2}]' && variant 2 once '.relabelled = [{time: 1}]'
        variant 3 earlier && variant 3 later '.flags = ["miner"]'
        variant 4 resized '{format, cluster, job, start, resized: (.start + 1)} + . | .flags = ["cracker"]' && variant 4 resized '.flags = ["cracker"]'
        variant 5 requeued '.start -= 9' && variant 5 requeued
        variant 6 older && variant 6 newer '.format = 2 | .nodes += .nodes'
        variant 7 torn | head -c 900 && echo && echo 'no JSON' && variant 8 after-damage
        variant 9 unfinished | head -c 900
    } >>"$last"
    for job in {1..9} {100001..100060}; do jobident explain --json "$job" --archive archive 2>/dev/null || true; done >records
}

setup() {
    cd "$BATS_FILE_TMPDIR" || return
}

# code_block LANGUAGE N
code_block() {
    awk -v fence="\`\`\`$1" -v wanted="$2" '/^```/ { inside = $0 == fence && ++n == wanted; next } inside' "$ROOT/docs/queries.md"
}

ask_duckdb() {
    { code_block sql 1 && code_block sql "$1" | sed "s/SHA256/${2:-}/"; } | duckdb -init /dev/null -bail -list -noheader -separator ' '
}

# same_hours FILE: its lines are a label, the CPU-hours and the runs.
same_hours() {
    like "$(cut -d' ' -f1 "$1" | grep -xE 'fuller|lesser|twice|once|earlier|later|older|newer|torn|after-damage' | sort | xargs)" \
        'after-damage fuller later older twice'
    diff <(awk '{ printf "%s %.2f %d\n", $1, $2, $3 }' "$1" | sort) <(
        jq -r '"\(.job)-\(.start)" as $run | .programs[] | "\(.label) \(.cpu_seconds) \($run)"' records |
            awk '{ seconds[$1] += $2; runs[$1] += !seen[$1, $3]++ } END { for (l in runs) printf "%s %.2f %d\n", l, seconds[l] / 3600, runs[l] }' | sort
    )
}

@test "DuckDB counts the records that jobident counts" {
    command -v duckdb >/dev/null || skip 'duckdb is not installed'
    ask_duckdb 2 >hours
    same_hours hours
    sum=$(jq -rs '.[0].programs[0].sha256' records)
    ask_duckdb 3 "$sum" | sort >found
    (($(wc -l <found) >= 9))
    diff found <(jobident find --sha256 "$sum" --archive archive --json 2>/dev/null |
        jq -r '"\(.cluster) \(.job) \(.start) \(.user)"' | sort -u)
    like "$(ask_duckdb 4)" "$(jq -rs '.[0].user' records) 2"
}

@test "Spark counts the records that jobident counts" {
    /usr/bin/python3 -c 'import pyspark' 2>/dev/null || skip 'pyspark is not installed'
    SPARK_LOCAL_IP=127.0.0.1 PYSPARK_PYTHON=/usr/bin/python3 /usr/bin/python3 - <<END
from pyspark.sql import SparkSession
spark = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate()
$(code_block python 1)
with open("spark-hours", "w") as out:
    out.writelines(f"{row.label} {row.cpu_hours} {row.runs}\n" for row in hours.collect())
END
    same_hours spark-hours
}
