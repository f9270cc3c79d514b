# shellcheck shell=bash
# Completion for jobident. It asks the installed program's --help, so it knows every command and option.

_jobident() {
    local program=${COMP_WORDS[0]} word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}
    local commands second_words choices
    commands=$("$program" --help 2>/dev/null | sed -nE 's/^  ([a-z]+( [a-z]+)?)  .*/\1/p')
    second_words=$(awk -v first="${COMP_WORDS[1]}" '$1 == first && $2 { print $2 }' <<<"$commands")

    if ((COMP_CWORD == 1)); then
        choices="$(cut -d' ' -f1 <<<"$commands" | uniq) --help --version"
    elif ((COMP_CWORD == 2)) && [ -n "$second_words" ]; then
        choices=$second_words
    elif [ "$before" = --set ]; then
        program=$(realpath "$(command -v "$program")")
        choices="config= $(sed -nE 's/^#([a-z_0-9]+) = .*/\1=/p' "${program%/*}/../share/jobident/jobident.conf" 2>/dev/null)"
        compopt -o nospace 2>/dev/null
    elif [[ $word == -* ]]; then
        choices=$({
            "$program" "${COMP_WORDS[1]}" ${second_words:+"${COMP_WORDS[2]}"} --help 2>/dev/null | sed '/^Example/,$d'
            echo --set --help
        } | grep -oE -e '--[a-z][a-z0-9-]*' | sort -u)
    fi
    mapfile -t COMPREPLY < <(compgen -W "${choices:-}" -- "$word")
}

# Where there is no other choice, file names are offered.
complete -o default -F _jobident jobident
