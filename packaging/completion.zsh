#compdef drover
# Completion of drover in zsh. The program lists the candidates, or exits with 3 for file names.
_drover() {
  local candidates
  candidates=$(${~words[1]} internal-complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)
  if (( $? == 3 )); then _files; else compadd -- ${(f)candidates}; fi
}
if [[ $funcstack[1] == _drover ]]; then _drover "$@"; else compdef _drover drover; fi
