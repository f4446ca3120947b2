#!/bin/bash
# Groups 'caller callee' lines as 'callee<TAB>caller|caller|' with sort and awk.
# Usage: INPUT OUT THREADS MEMORY
set -euo pipefail
export LC_ALL=C

mkdir "$2"
sort -s --parallel="$3" -S "$4" -t ' ' -k 2 "$1" | mawk '
    $2 "" != callee { printf "%s%s\t", (NR > 1 ? "\n" : ""), $2; callee = $2 "" }
    { printf "%s|", $1 }
    END { if (NR) print "" }' >"$2/part-r-00000"
