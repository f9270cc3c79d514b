# shellcheck shell=bash disable=SC2154
# What the command-line and cluster tests share. bats sets $status, $output and $stderr.

bats_require_minimum_version 1.5.0

ROOT=$(realpath "$BATS_TEST_DIRNAME/../..")
BUILD=${BUILD:-$ROOT/build}
export BUILD
PATH=$BUILD/bin:$PATH:/usr/sbin

# like TEXT PATTERN: the whole text matches the extended regular expression.
like() {
    [[ $1 =~ ^$2$ ]] || {
        printf 'expected: %s\n but got: %s\n' "$2" "$1" >&2
        return 1
    }
}

# refuses STATUS MESSAGE ARGUMENT...: jobident prints nothing but one message, which matches.
refuses() {
    run --separate-stderr jobident "${@:3}"
    like "$status" "$1"
    like "$output" ''
    like "$stderr" "jobident: $2"
    like "${#stderr_lines[@]}" 1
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
