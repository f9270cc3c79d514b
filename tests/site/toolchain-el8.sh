#!/bin/bash
# toolchain-el8.sh DIR
# Makes DIR/cc, a compiler with the GCC, glibc, kernel headers and libraries of Enterprise Linux 8's
# versions, from conda-forge. What it links also runs on that glibc, except where it needs libslurm,
# which is this machine's.
set -euo pipefail

self=$(realpath "$0")
top=$(realpath -m "${1:?usage: toolchain-el8.sh DIR}")
env=$top/env
sysroot=$env/x86_64-conda-linux-gnu/sysroot
packages=(gcc_impl_linux-64=8.5 sysroot_linux-64=2.28 json-c=0.13 nettle=3.4 libcurl=7.61 elfutils=0.176
    libseccomp=2.4 xxhash=0.8 libzip=1.5 sqlite=3.26 cmocka=2.0.1)

# conda-forge lacks it, and Debian's binary needs a newer glibc.
build_libfuzzy() (
    release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    # shellcheck source=scripts/debian-releases.sh
    source "${self%/*}/../../scripts/debian-releases.sh"
    open_release deb-src
    cd "$work/sources"
    apt-get "${apt[@]}" -qq source --download-only ssdeep >/dev/null
    dpkg-source -q --no-check -x ./*.dsc ssdeep
    cd ssdeep
    "$top/cc" -O2 -fPIC -w -c fuzzy.c edit_dist.c
    ar rcs "$env/lib/libfuzzy.a" fuzzy.o edit_dist.o
    cp fuzzy.h "$env/include"
    rm -r "$top/work"
)

! cmp -s "$self" "$top/recipe" || exit 0
[ "$(uname -m)" = x86_64 ] || { echo "This toolchain needs an x86-64 host." >&2 && exit 1; }
command -v micromamba >/dev/null || { echo "This needs micromamba. Install it, and try again." >&2 && exit 1; }
echo "Building a toolchain like Enterprise Linux 8's in $top" >&2
rm -rf "$top"
micromamba create --quiet --yes --prefix "$env" --override-channels --channel conda-forge "${packages[@]}"

# This libzip needs OpenSSL 1.1, as Enterprise Linux 8's does, but this libcurl has brought 1.0.
micromamba create --quiet --yes --prefix "$top/openssl" --override-channels --channel conda-forge --no-deps openssl=1.1.1
ln -s "$top/openssl/lib/libcrypto.so.1.1" "$env/lib"

# These are this machine's. The static ones need nothing that glibc 2.28 lacks.
ln -s /usr/include/{slurm,capstone,cap-ng.h,csv.h,ini.h,uthash.h} "$env/include"
for library in libslurm.so libcap-ng.a libcapstone.a libcsv.a libinih.a; do
    ln -s "$(cc -print-file-name=$library)" "$env/lib"
done
# GCC 8 warns of missing fields after a nested compound literal. The macro is as cmocka 2.0.1 spells it.
quiet='-Wno-missing-field-initializers -DCMOCKA_DISABLE_DEPRECTATION_WARNINGS'
cat >"$top/cc" <<END
#!/bin/sh
case " \$* " in
*" -lslurm "*) runtime=--allow-shlib-undefined ;;
*) runtime=--dynamic-linker=$sysroot/lib64/ld-linux-x86-64.so.2,-rpath=$sysroot/lib64 ;;
esac
exec $env/bin/x86_64-conda-linux-gnu-gcc -isystem $env/include $quiet -L$env/lib \\
    -Wl,--disable-new-dtags,\$runtime,-rpath=$env/lib "\$@"
END
chmod +x "$top/cc"
build_libfuzzy
cp "$self" "$top/recipe"
