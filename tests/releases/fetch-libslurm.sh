#!/bin/bash
# fetch-libslurm.sh DIR DEBIAN-RELEASE
# Makes DIR/DEBIAN-RELEASE.slurm a SLURM_PREFIX with that release's present libslurm and headers.
# Where that is a new version, it removes what was built against the old, in DIR/DEBIAN-RELEASE.build.
set -euo pipefail

top=$(realpath -m "$1") release=$2
prefix=$top/$release.slurm
# shellcheck source=scripts/debian-releases.sh
source "$(dirname "$0")/../../scripts/debian-releases.sh"

rm -f "$top/work/$release/updated"
open_release deb
description=$(apt-cache "${apt[@]}" show --no-all-versions libslurm-dev)
version=$(sed -n 's/^Version: //p' <<<"$description")
library=$(sed -n 's/^Depends: .*\(libslurm[0-9][0-9a-z]*\).*/\1/p' <<<"$description")
echo "Debian $release has Slurm $version"
[ ! -e "$prefix/version-$version" ] || exit 0

rm -rf "$prefix" "$top/$release.build" "$work"/debs/*
printf '%s\n' libslurm-dev "$library" | download_packages
unpack_package libslurm-dev "$prefix"
unpack_package "$library" "$prefix"
ln -s usr/include "$prefix/include"
ln -rs "$(dirname "$prefix"/usr/lib/*/libslurm.so)" "$prefix/lib"
# Without these the compiler would quietly take the system's.
ls -L "$prefix/include/slurm/spank.h" "$prefix/lib/libslurm.so" >/dev/null
touch "$prefix/version-$version"
