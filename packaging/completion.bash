# shellcheck shell=bash
# Completion of drover in bash. The program lists the candidates, or exits with 3 for file names.
_drover() {
  local candidates
  COMPREPLY=()
  candidates=$("${1/#\~/$HOME}" internal-complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null) || {
    [[ $? == 3 ]] && compopt -o default 2>/dev/null
    return 0
  }
  [[ -z $candidates ]] || mapfile -t COMPREPLY <<<"$candidates"
}
complete -F _drover drover
