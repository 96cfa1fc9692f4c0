#!/usr/bin/env bash
# Installs what is missing, and nothing else.
#
# Usage: scripts/setup.sh [test] [bench] [lint] [fuzz] [deb]
# The compiler and libraries are always checked; each word adds what that job needs.
set -euo pipefail
cd "$(dirname "$0")/.."

missing=()

say() { echo "setup: $*" >&2; }
has_program() { type -P "$1" >/dev/null; }
has_header() { cc -E -x c -include "$1" /dev/null &>/dev/null; }

# Each takes what to look for, then the Debian package that has it.
need_program() { has_program "$1" || missing+=("$2"); }
need_library() { pkg-config --exists "$1" 2>/dev/null || missing+=("$2"); }
need_header() { has_header "$1" || missing+=("$2"); }

need_build_tools() {
    need_program cc gcc
    need_program c++ g++
    need_header stdio.h libc6-dev
    need_program cmake cmake
    need_program ninja ninja-build
    need_program pkg-config pkg-config
    has_header embree4/rtcore.h || need_header embree3/rtcore.h libembree-dev
    need_header meshoptimizer.h libmeshoptimizer-dev
    need_library cmocka libcmocka-dev
    need_library draco libdraco-dev
    need_library jansson libjansson-dev
    need_library libdeflate libdeflate-dev
    need_library libjpeg libjpeg-dev
    need_library libutf8proc libutf8proc-dev
    need_library libwebp libwebp-dev
    need_library lua5.4 liblua5.4-dev
    need_library libxxhash libxxhash-dev
    need_library libzstd libzstd-dev
    need_library spng libspng-dev
    need_library stb libstb-dev
    need_library zlib zlib1g-dev
}

need_node() {
    need_program node nodejs
    need_program npm npm
    wants_node_packages=true
}

need_libfuzzer() {
    need_program clang clang
    echo 'int LLVMFuzzerTestOneInput(void) { return 0; }' |
        clang -x c -fsanitize=fuzzer,address,undefined -o /dev/null - &>/dev/null || missing+=(libclang-rt-dev)
}

install_missing() {
    ((${#missing[@]})) || return 0
    local as_root=()
    ((EUID == 0)) || as_root=(sudo)
    if ! has_program apt-get || { ((EUID != 0)) && ! has_program sudo; }; then
        say "install these Debian packages, or your system's equivalents, and run this again: ${missing[*]}"
        exit 1
    fi
    say "installing ${missing[*]}"
    "${as_root[@]}" apt-get update -q || say "could not refresh every package list; trying with those at hand"
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -q -y --no-install-recommends "${missing[@]}"
}

install_node_packages() {
    local stamp=tests/node_modules/.installed-lock.json
    cmp -s tests/package-lock.json "$stamp" && return
    say "installing the tests' npm packages"
    (cd tests && npm ci --ignore-scripts --no-audit --no-fund)
    cp tests/package-lock.json "$stamp"
}

wants_node_packages=false
need_build_tools
for job in "$@"; do
    case $job in
    test) need_node; need_program "${CHROMIUM:-chromium}" chromium; need_program zsh zsh; need_program groff groff-base ;;
    bench) need_node; need_program time time ;;
    lint) need_program clang-format clang-format; need_program clang-tidy clang-tidy ;;
    fuzz) need_node; need_libfuzzer ;;
    deb) need_program dpkg-shlibdeps dpkg-dev; need_program file file ;;
    *) say "unknown job '$job'; choose from test, bench, lint, fuzz and deb"; exit 2 ;;
    esac
done
install_missing
if $wants_node_packages; then
    install_node_packages
fi
