#!/usr/bin/env bash
# Checks the layers, then all C and C++ code with clang-format, and with clang-tidy by the compile commands in build/.
# COMPILE_COMMANDS names another folder for those. With --fix-format, only reformats it.
set -euo pipefail
cd "$(dirname "$0")/.."

folders=()
for folder in include src cli tests examples bench fuzz; do
    if [[ -d $folder ]]; then
        folders+=("$folder")
    fi
done
code() { find "${folders[@]}" -name node_modules -prune -o -type f -regextype egrep -regex ".*\.($1)" -print0; }

if [[ ${1:-} == --fix-format ]]; then
    code 'c|cpp|h' | xargs -0 clang-format -i
    exit
fi
scripts/layers.sh
code 'c|cpp|h' | xargs -0 clang-format --dry-run -Werror

# A file's findings are printed in one piece, so that parallel runs do not mix their lines.
tidy() {
    local findings
    findings=$(clang-tidy --quiet -p "${COMPILE_COMMANDS:-build}" "$1" 2>&1) || { echo "$findings"; return 1; }
}
export -f tidy
# The analyser chases pointers through a large heap, which huge pages make quicker. Other C libraries ignore this.
export GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=67108864
code 'c|cpp' | xargs -0 -n 1 -P "${JOBS:-$(getconf _NPROCESSORS_ONLN)}" bash -c 'tidy "$1"' tidy
echo "clang-format and clang-tidy found nothing"
