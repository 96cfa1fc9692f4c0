#!/usr/bin/env bash
# Runs built fuzzers one after another, and stops at the first finding. Each carries on from its corpus in build-fuzz/.
#
# Usage: fuzz/run.sh SECONDS [TARGET,TARGET...]
set -euo pipefail
cd "$(dirname "$0")/.."

readonly seconds=$1 targets=${2:-gltf,ktx2,meshopt,project,runtime} work=build-fuzz/fuzz
export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1 ASAN_OPTIONS=intercept_tls_get_addr=0

# Older sanitizers crash at random under the wider address randomisation of newer kernels.
fixed_addresses=(setarch "$(uname -m)" -R)
"${fixed_addresses[@]}" true 2>/dev/null || fixed_addresses=()

node fuzz/seeds.mjs "$work/seeds"
# With as many features as gltf has, the entropic schedule would take nine tenths of the time.
for target in ${targets//,/ }; do
    inputs=("$work/corpus/$target" "$work/seeds/$target")
    [[ ! -d fuzz/findings/$target ]] || inputs+=("fuzz/findings/$target")
    mkdir -p "${inputs[0]}" "$work/found/$target"
    "${fixed_addresses[@]}" "$work/fuzz_$target" "${inputs[@]}" -artifact_prefix="$work/found/$target/" \
        -max_total_time="$seconds" -timeout=25 -max_len=20000 -entropic=0 -print_final_stats=1
done
