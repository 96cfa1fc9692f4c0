set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE KILN_BUILD_VERSION="${PROJECT_VERSION}")

# Output bytes must not depend on whether the processor can fuse a multiply and an add.
add_compile_options(-ffp-contract=off -fno-math-errno)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wvla
    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>")
if(KILN_WERROR)
    add_compile_options(-Werror)
endif()

if(KILN_SANITIZE)
    add_compile_options(-fsanitize=${KILN_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${KILN_SANITIZE})
    # Instrumenting every forced copy of a kernel's helpers takes several times as long as instrumenting one.
    add_compile_options($<$<COMPILE_LANGUAGE:C>:-Dalways_inline=unused>)
    # The tests start the command very many times, and much of each start would go into relocations.
    if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND KILN_SANITIZE MATCHES "address")
        string(APPEND CMAKE_EXE_LINKER_FLAGS " -no-pie -static-libasan -static-libubsan")
    endif()
endif()

option(KILN_FUZZ "Build the programs in fuzz/ with libFuzzer, which needs clang" OFF)
if(KILN_FUZZ)
    add_compile_options(-fsanitize=fuzzer-no-link "-fsanitize-coverage-ignorelist=${PROJECT_SOURCE_DIR}/fuzz/untraced.txt")
    # Clang counts NULL + 0, which every empty array gives, as an overflow. GCC's build checks for the real ones.
    add_compile_options(-fno-sanitize=pointer-overflow)
    # So that halt_on_error=0 can list all undefined behaviour in one run.
    add_compile_options(-fsanitize-recover=undefined)
endif()
