#!/bin/bash
# report-picture.sh BUILD
# Makes docs/report.png: the top of an account's page, from made-up jobs.
set -euo pipefail

root=$(dirname "$(realpath "$0")")/..
# shellcheck source=tests/support/browser.bash
source "$root/tests/support/browser.bash"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

/usr/bin/python3 "$root/scripts/made-up-jobs.py" "$work"
TZ=UTC "${1:?usage: report-picture.sh BUILD}/bin/jobident" report "$work/jobs.txt" --archive "$work/archive" --set index_dir=none \
    --purposes "$work/purposes.csv" -A example-chem -S 2025-04-01 -E 2025-07-01 --html >"$work/page.html"
browse "$work/profile" --screenshot="$root/docs/report.png" --window-size=1100,1240 "file://$work/page.html"
