# Completion of drover in fish. The program lists the candidates, or exits with 3 for file names.
function __drover_complete
    set -l words (commandline -opc)
    set -l word (commandline -ct)
    $words[1] internal-complete $words[2..] "$word" 2>/dev/null
    test $status -eq 3; and __fish_complete_path "$word"
end
complete -c drover -f -a '(__drover_complete)'
