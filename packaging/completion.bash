# Bash completion for clscope. It asks the program, so it knows what this version offers.
# shellcheck shell=bash
_clscope() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} command=${COMP_WORDS[1]} choices=
    if ((COMP_CWORD == 1)) && [[ $word != -* ]]; then
        choices=$("$1" --help | awk 'found {print $1} tolower($0) ~ /^subcommands/ {found = 1}')
    elif [[ $word == -* ]]; then
        [[ $command == -* ]] && command=--help
        choices=$("$1" "$command" --help | awk '/^ +-/ {print $1}' | grep -oE -- '--[a-z-]+')
    elif [[ $before == --preset ]]; then
        choices="quick standard thorough"
    elif [[ $before == --for ]]; then
        choices="nvidia amd intel"
    elif [[ $before == --experiment || ($command == run && $before != -*) ]]; then
        choices=$("$1" experiments | grep -oE '^[a-z]+\.[a-z0-9-]+')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _clscope clscope
