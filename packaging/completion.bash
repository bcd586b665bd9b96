# shellcheck shell=bash
# Bash completion for terrane-server, terrane-client and terrane-ctl. It asks the program for its options and commands,
# which takes no connection, so it knows those of whichever version is run.

_terrane_offer() {
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "$1" -- "$cur")
}

# Offers what a word of a usage line stands for.
_terrane_offer_argument() {
    local argument=${1//[][]/}
    case $argument in
    FOLDER*) _filedir -d ;;
    FILE*) _filedir ;;
    ROLE) _terrane_offer 'viewer editor admin' ;;
    *[[:upper:]=]* | '|') ;;
    *) _terrane_offer "${argument//|/ }" ;;
    esac
}

# Usage: _terrane_offer_command CTL TYPED_WORD...
_terrane_offer_command() {
    local ctl=$1 word at
    shift
    local -a typed=("$@") usage
    [[ ${typed[*]} == help ]] && typed=()
    while read -ra usage; do
        for at in "${!typed[@]}"; do
            # A plain word is part of the command's name.
            [[ ${usage[at]-} =~ ^[a-z]+$ && ${usage[at]} != "${typed[at]}" ]] && continue 2
        done
        word=${usage[${#typed[@]}]-}
        _terrane_offer_argument "$word"
        [[ ${#typed[@]} -gt 0 && (-z $word || $word == *=*) ]] || continue
        for word in "${usage[@]}"; do
            [[ $word =~ ^\[([a-z_]+=) ]] && _terrane_offer "${BASH_REMATCH[1]}"
        done
    done < <("$ctl" help 2>/dev/null | grep '^[a-z]')
    [[ ${COMPREPLY[0]-} == *= ]] && compopt -o nospace 2>/dev/null
}

_terrane() {
    # shellcheck disable=SC2034 # _init_completion sets them all
    local cur prev words cword split
    _init_completion -s -n : || return
    local program=${1/#\~/$HOME} line at
    local -A argument_of
    while IFS= read -r line; do
        [[ $line =~ ^\ \ (-[^ ]+)\ ([^ ]*) ]] && argument_of[${BASH_REMATCH[1]}]=${BASH_REMATCH[2]}
    done < <("$program" --help 2>/dev/null)

    if [[ $prev == -c ]]; then
        _terrane_offer_command "${program%client}ctl"
    elif [[ $prev == -* && ${argument_of[$prev]-} ]]; then
        _terrane_offer_argument "${argument_of[$prev]}"
    elif [[ $cur == -* ]]; then
        _terrane_offer "${!argument_of[*]}"
    elif [[ $program == *terrane-server ]]; then
        _filedir
    elif [[ $program == *terrane-ctl ]]; then
        local -a typed=()
        for ((at = 1; at < cword; at++)); do
            if [[ ${words[at]} != --* ]]; then
                typed+=("${words[at]}")
            elif [[ ${argument_of[${words[at]}]-} ]]; then
                ((at++))
            fi
        done
        _terrane_offer_command "$program" "${typed[@]}"
    fi
    return 0
}

complete -F _terrane terrane-server terrane-client terrane-ctl
