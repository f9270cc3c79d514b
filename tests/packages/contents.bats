#!/usr/bin/env bats
# What `make deb`, `make rpm` and `make dist` made, as files.

load ../support/common

PACKAGES=$BUILD/packages
VERSION=$(sed -n 's/^VERSION := //p' "$ROOT/Makefile")

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

@test "lintian finds nothing" {
    lintian --allow-root --display-info --pedantic --fail-on error,warning,info,pedantic "$PACKAGES"/*.changes
}

@test "the tarball makes itself again, byte for byte, and is in the source RPM" {
    mkdir again
    tar -xzf "$PACKAGES/jobident-$VERSION.tar.gz" -C again
    MAKEFLAGS='' make -s -C "again/jobident-$VERSION" BUILD=build dist
    cmp "again/jobident-$VERSION/build/packages/jobident-$VERSION.tar.gz" "$PACKAGES/jobident-$VERSION.tar.gz"
    like "$(rpm -qpl "$PACKAGES"/*.src.rpm | xargs)" "jobident-$VERSION.tar.gz jobident.spec slurm-release.sh"
}
