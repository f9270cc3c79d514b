#!/bin/bash
# make-seeds.sh DIR
# Puts into DIR/NAME the first inputs that are programs, or that the repository has elsewhere.
# Those that are just text stand in seeds/NAME.
set -euo pipefail

root=$(realpath "$(dirname "$0")/../..")
corpus=$1

# seed NAME FILE...
seed() {
    mkdir -p "$corpus/$1"
    cp "${@:2}" "$corpus/$1"
}

# compile NAME COMPILER-FLAG...
compile() {
    mkdir -p "$corpus/elf"
    cc -x c -Os -Wl,-z,max-page-size=16,-z,common-page-size=16,-z,norelro -o "$corpus/elf/$1" - "${@:2}" <<'END'
int puts(const char *);
char pool[] = "stratum+tcp:// cryptonight --donate-level";
int PyInit_seed(void) { return puts("share accepted"); }
int main(void) { return puts(pool); }
END
}

# shellcheck disable=SC2016
compile executable -Wl,-rpath,'$ORIGIN/../lib:/nowhere'
compile stripped -s -no-pie -Wl,-z,noseparate-code
compile library -shared -fPIC -Wl,-soname,libseed.so.1

seed settings "$root/etc/jobident.conf"
