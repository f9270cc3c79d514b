# shellcheck shell=bash disable=SC2154
# What the command-line and cluster tests share. bats sets $status, $output and $stderr.

bats_require_minimum_version 1.5.0

ROOT=$(realpath "${BASH_SOURCE[0]%/*}/../..")
BUILD=${BUILD:-$ROOT/build}
export BUILD
PATH=$BUILD/bin:$PATH:/usr/sbin
# The index of the archive must not land in the real home directory.
export XDG_CACHE_HOME=${BATS_FILE_TMPDIR:-${BATS_RUN_TMPDIR:-/nonexistent}}/cache

# like TEXT PATTERN: the whole text matches the extended regular expression.
like() {
    [[ $1 =~ ^$2$ || $(without_use "$1") =~ ^$2$ ]] || {
        printf 'expected: %s\n but got: %s\n' "$2" "$1" >&2
        return 1
    }
}

# Whether a comment has cpu= and gpu= depends on how long its job took, so a pattern need not name them.
without_use() {
    sed -E 's/( [cg]pu=[0-9]+%)+\]/]/g' <<<"$1"
}

# Before 1.7, jq -e succeeds when it has no input at all.
jq() {
    [ "$1" = -e ] || { command jq "$@" && return 0 || return; }
    local printed
    printed=$(command jq "$@") && [ -n "$printed" ] && echo "$printed"
}

# refuses STATUS MESSAGE ARGUMENT...: jobident prints nothing but one message, which matches.
refuses() {
    run --separate-stderr jobident "${@:3}"
    like "$status" "$1"
    like "$output" ''
    like "$stderr" "jobident: $2"
    like "${#stderr_lines[@]}" 1
}

sum_of() {
    sha256sum <"$1" | cut -d' ' -f1
}

labels_of() {
    jobident classify --json "$@" | jq -r .label | xargs
}

# program_source SEED VERSION: a program with messages and functions of its own. From one version
# to the next, a tenth of them change. Given a number of milliseconds, it computes for that long.
program_source() {
    awk -v seed="$1" -v version="$2" '
        function word(    text, i) {
            for (i = 0; i < 8; i++) text = text sprintf("%c", 97 + int(rand() * 26))
            return text
        }
        BEGIN {
            print "#include <stdio.h>\n#include <stdlib.h>\n#include <time.h>"
            for (i = 0; i < 150; i++) {
                srand(seed * 100000 + i * 100 + (i % 10 ? 0 : version))
                printf "void %s(void) { puts(\"%s %s: %s\"); }\n", word(), word(), word(), word()
            }
            print "int main(int argc, char **argv) { while (argc > 1 && clock() < atol(argv[1]) * (CLOCKS_PER_SEC / 1000)); }"
        }'
}

# make_program SEED VERSION PATH [COMPILER-FLAG...]
make_program() {
    mkdir -p "$(dirname "$3")"
    program_source "$1" "$2" | cc -x c -o "$3" - "${@:4}"
}

# thin_main FUNCTION LIBRARY PATH [COMPILER-FLAG...]: a program that only calls the function.
thin_main() {
    mkdir -p "$(dirname "$3")"
    echo "int $1(int, char **); int main(int argc, char **argv) { return $1(argc, argv); }" |
        cc -x c - -x none "$2" -o "$3" "${@:4}"
}

# overwrite FILE OFFSET BYTES, with the bytes as printf's %b takes them.
overwrite() {
    printf %b "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# make_suspect PATH [COMPILER-FLAG...]: a program that no model knows, with words of four of the
# shipped groups of indicators. It does no more than those of make_program.
make_suspect() {
    mkdir -p "$(dirname "$1")"
    { program_source 11 1 && echo 'const char *words[] = {"Stratum+TCP://", "cryptonight", "share accepted", "--donate-level"};'; } |
        cc -x c -o "$1" - "${@:2}"
}

# make_packed SOURCE PATH: stands in for UPX, which Debian 12 lacks. It decrypts SOURCE into its
# memory, without running it. Given a path, it stays until that exists.
make_packed() {
    head -c 16M /dev/urandom >"$2.key"
    /usr/bin/python3 -c 'import sys; a, b = (open(path, "rb").read() for path in sys.argv[1:])
sys.stdout.buffer.write(bytes(x ^ y for x, y in zip(a, b)))' "$1" "$2.key" >"$2.data"
    cc -static -x c -o "$2" - <<END
#include <sys/mman.h>
#include <unistd.h>
extern const char key[], data[];
__asm__(".text\nkey: .incbin \"$2.key\"\ndata: .incbin \"$2.data\"\n.balign 16");
int main(int argc, char **argv) {
    long size = $(stat -c %s "$1");
    char *image = mmap(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (long i = 0; i < size; i++) image[i] = data[i] ^ key[i];
    mprotect(image, size, PROT_READ);
    while (argc > 1 && access(argv[1], F_OK) < 0) usleep(100000);
}
END
}

# catalogue_entry LABEL: an entry for a catalogue_file, with the eight markers LABEL_keyword_1 to _8.
catalogue_entry() {
    printf '[%s]\ncategory = physics\nexecutables = %s_std, %s.*\n' "$1" "$1" "$1"
    printf "marker = $1_keyword_%d\n" {1..8}
}

# marked_source LABEL COUNT: an array with the first of those markers, without separators as in Fortran.
marked_source() {
    echo "const char $1_data[] = \"$(seq -f "$1_keyword_%g" "$2" | tr -d '\n')\";"
}

# make_marked LABEL COUNT PATH [COMPILER-FLAG...]: a program like make_program's with those markers.
make_marked() {
    mkdir -p "$(dirname "$3")"
    { program_source 21 1 && marked_source "$1" "$2"; } | cc -x c -o "$3" - "${@:4}"
}
