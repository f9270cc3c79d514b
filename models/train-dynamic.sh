#!/bin/bash
# train-dynamic.sh BUILD
# Rebuilds dynamic.model as a site would: it runs the twelve workloads as jobs on a private cluster,
# and trains on the archive. That takes half an hour. The archives stay in BUILD/recordings, or in
# RECORDINGS; where they are there already, only the training is repeated.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
build=${1:?usage: train-dynamic.sh BUILD}
recordings=${RECORDINGS:-$build/recordings}

# The spread of a rate depends on the interval, so the model sees a short one and the default.
"$here/../scripts/record-workloads.sh" "$build" "$recordings/shortest" 8 0.5 1 4 5 6 4x2
"$here/../scripts/record-workloads.sh" "$build" "$recordings/short" 12 0.5 1 1 2 3 1x2
"$here/../scripts/record-workloads.sh" "$build" "$recordings/long" 53 5 1 5
"$build/bin/jobident" train dynamic --from-archive --archive "$recordings"/{shortest,short,long}/archive.jsonl --starter --force \
    --set index_dir=none -o "$here/dynamic.model"
