#!/bin/bash
# in-chroot.sh DIR COMMAND...
# Runs the command in Debian 13, which has Slurm 24.11. The first call builds that in DIR/trixie.
# The working directory is this source tree, read-only, and make builds into /build. It needs root.
#
# All mounts and processes are in namespaces that end with the command, so DIR can simply be removed.
set -euo pipefail
export PATH=$PATH:/usr/sbin:/sbin

self=$(realpath "$0")
source_tree=$(realpath "$(dirname "$self")/../..")
top=$(realpath -m "${1:?usage: in-chroot.sh DIR COMMAND...}")
shift
root=$top/trixie

bootstrap() {
    echo "Building Debian 13 in $root" >&2
    rm -rf --one-file-system "$root.new"
    unshare --mount mmdebstrap --quiet --mode=root --variant=apt --include=ca-certificates,gcc,libc6-dev,make,mount,netbase,python3 \
        --keyring=/usr/share/keyrings/debian-archive-keyring.gpg --dpkgopt=force-unsafe-io \
        trixie "$root.new" "deb $mirror trixie main"
    mv "$root.new" "$root"
}

# With Debian 13's libmariadb3, slurmdbd's first query fails: "maximum allowed number of columns (=0)".
borrow_database_library() {
    local release=bookworm
    open_release deb
    download_packages <<<libmariadb3
    unpack_package libmariadb3 "$work/libmariadb3"
    cp "$work"/libmariadb3/usr/lib/*/libmariadb.so.3 "$root/usr/local/lib"
    ldconfig -r "$root"
}

# A plain chroot would not do: entering a cluster's mount namespace leads back to the real root.
enter() {
    mount --bind "$root" "$root"
    cd "$root"
    mkdir -p jobident
    cp /etc/hosts /etc/resolv.conf etc
    mount --bind -o ro "$source_tree" jobident
    mount --bind "$OWN_TMP" tmp
    mount --rbind /dev dev
    mount --rbind /sys sys
    mount -t proc proc proc
    mount -t tmpfs -o mode=755 run run
    pivot_root . mnt
    umount --lazy /mnt
    cd /jobident
    unset MAKEFLAGS MAKELEVEL SLURM_PREFIX TMPDIR CC CFLAGS CPPFLAGS LDFLAGS OWN_TMP
    export BUILD=/build WERROR=1 LC_ALL=C.UTF-8 HOME=/root PATH=/usr/sbin:/usr/bin
    scripts/install-packages.sh build cluster applications tests
    # As the first process, this shell stays to reap orphans.
    "$@" || exit
}

if [ -n "${OWN_TMP:-}" ] && [ $$ = 1 ]; then
    enter "$@"
    exit
fi
[ "$(id -u)" = 0 ] || { echo "A chroot needs root. Run this with sudo." >&2 && exit 1; }
"$source_tree/scripts/install-packages.sh" releases
mkdir -p "$top"
# It holds set-uid programs, which get no updates.
chmod 700 "$top"
# shellcheck source=scripts/debian-releases.sh
source "$source_tree/scripts/debian-releases.sh"
[ -d "$root" ] || bootstrap
[ -e "$root/usr/local/lib/libmariadb.so.3" ] || borrow_database_library
# Process ids repeat from run to run, and so would the names of files that a killed program left.
tmp=$(mktemp -d "$top/tmp.XXXXXX")
trap 'rm -rf "$tmp"' EXIT
chmod 1777 "$tmp"
OWN_TMP=$tmp unshare --mount --propagation private --pid --fork --kill-child "$self" "$top" "$@"
