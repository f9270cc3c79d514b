#!/bin/sh
# slurm-release.sh [SLURM_PREFIX]
# Prints the release of the Slurm headers that a build would use, as in 22.05.
set -eu

number=$(printf '#include <slurm/slurm.h>\nSLURM_VERSION_NUMBER\n' | cc ${1:+"-I$1/include"} -E -P - | tail -n 1)
case $number in
0x*) printf '%d.%02d\n' $((number >> 16)) $((number >> 8 & 255)) ;;
*) exit 1 ;;
esac
