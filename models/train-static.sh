#!/bin/bash
# train-static.sh BUILD
# Rebuilds static.model. The corpus, about 8 GB, stays in BUILD/corpus, or in CORPUS.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
build=${1:?usage: train-static.sh BUILD}
corpus=${CORPUS:-$build/corpus}

"$here/fetch-corpus.sh" "$corpus"
mapfile -t categories < <(awk -F'\t' '!/^#/ { print "--category=" $1 "=" $2 }' "$here/applications.tsv")
"$build/bin/jobident" train static "$corpus/applications" --base none --toolchain "$corpus/toolchains" \
    "${categories[@]}" -o "$here/static.model"
