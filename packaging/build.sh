#!/bin/bash
# build.sh dist|deb|rpm DIR/jobident-VERSION.tar.gz
# Makes that tarball, or packages beside it. `make dist`, `make deb` and `make rpm` call this.
set -euo pipefail
umask 022
# make passes these on, but the packages are built elsewhere, and for /usr.
unset BUILD DESTDIR prefix sysconfdir
cd "$(dirname "$(realpath "$0")")/.."

tarball=$2
out=$(dirname "$tarball")
name=$(basename "$tarball" .tar.gz)
version=${name#jobident-}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The same sources give the same bytes. An unpacked tarball has the time of its commit on each file.
if [ -e .git ]; then
    : "${SOURCE_DATE_EPOCH:=$(git log -1 --format=%ct)}"
else
    : "${SOURCE_DATE_EPOCH:=$(stat -c %Y Makefile)}"
fi
export SOURCE_DATE_EPOCH

sources() {
    if [ -e .git ]; then
        git ls-files -z
    else
        find . \( -path ./build -o -path './build-*' -o -samefile "$(dirname "$out")" -o -name __pycache__ \) -prune \
            -o -type f -printf '%P\0'
    fi | LC_ALL=C sort -z
}

make_dist() {
    mkdir -p "$out"
    sources | tar --create --null --files-from=- --transform="s|^|$name/|S" --format=gnu --owner=0 --group=0 \
        --numeric-owner --mode=u=rwX,go=rX --mtime="@$SOURCE_DATE_EPOCH" | gzip -n >"$work/tarball"
    mv "$work/tarball" "$tarball"
    echo "$tarball"
}

# quietly COMMAND...: shows its output only if it fails.
quietly() {
    "$@" >"$work/log" 2>&1 || { cat "$work/log" >&2 && return 1; }
}

# Their forerunners are removed first, so that a wildcard names one package.
deliver() {
    local file
    for file; do
        mv -t "$out" "$file"
        echo "$out/${file##*/}"
    done
}

make_deb() {
    local release
    release=$(packaging/slurm-release.sh "$SLURM_PREFIX")
    tar -xzf "$tarball" -C "$work"
    cd "$work/$name"
    cp -r packaging/debian debian
    sed -i "/^Section:/i Maintainer: ${MAINTAINER//\\/\\\\}" debian/control
    printf 'jobident (%s) unstable; urgency=medium\n\n  * jobident %s, built for Slurm %s.\n\n -- %s  %s\n' \
        "$version+slurm$release" "$version" "$release" "$MAINTAINER" "$(date -Ru -d "@$SOURCE_DATE_EPOCH")" >debian/changelog
    # A Slurm under SLURM_PREFIX is no package.
    quietly dpkg-buildpackage --no-sign ${SLURM_PREFIX:+--no-check-builddeps}
    rm -f "$out"/jobident{,-dbgsym}_*
    deliver "$work"/jobident*_*
}

make_rpm() {
    local options=(--define "_topdir $work" --define "packager $MAINTAINER")
    mkdir "$work/SOURCES"
    cp "$tarball" packaging/slurm-release.sh "$work/SOURCES"
    # They stand in the spec itself, so that the source RPM is rebuilt with them.
    sed -e "s|@VERSION@|$version|; s|@SLURM_RPM@|$SLURM_RPM|; s|@SLURM_PREFIX@|${SLURM_PREFIX:-%{nil\}}|" \
        packaging/jobident.spec >"$work/jobident.spec"
    # Where RPM is not the system's package manager, it knows of nothing that is installed.
    rpm --quiet -q rpm 2>/dev/null || options+=(--nodeps)
    quietly rpmbuild -bs "${options[@]}" "$work/jobident.spec"
    quietly rpmbuild --rebuild "${options[@]}" "$work"/SRPMS/*.rpm
    rm -f "$out"/jobident*.rpm
    deliver "$work"/RPMS/*/*.rpm "$work"/SRPMS/*.rpm
}

"make_$1"
