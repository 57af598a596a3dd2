# libFuzzer comes with clang, so these are built by it whichever compiler builds the rest.
find_program(NEXTFIRE_FUZZ_COMPILER NAMES clang++-19 clang++)
if(NOT NEXTFIRE_FUZZ_COMPILER)
  message(STATUS "No clang++, so no fuzz tests")
  return()
endif()

set(NEXTFIRE_FUZZ_SECONDS 5 CACHE STRING "How long each fuzz test runs")
set(flags -std=c++20 -O1 -gline-tables-only -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
          -D_GLIBCXX_ASSERTIONS -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror)

# nextfire_fuzzer(<name> [libFuzzer options and seed folders...])
function(nextfire_fuzzer name)
  set(source "${CMAKE_CURRENT_SOURCE_DIR}/${name}_fuzzer.cpp")
  set(program "${CMAKE_CURRENT_BINARY_DIR}/${name}_fuzzer")
  add_custom_command(OUTPUT "${program}"
    COMMAND "${NEXTFIRE_FUZZ_COMPILER}" ${flags} "-I${PROJECT_SOURCE_DIR}/include" -MD -MF "${program}.d" "${source}"
            -o "${program}"
    DEPENDS "${source}" DEPFILE "${program}.d" VERBATIM)
  add_custom_target(fuzz_${name} ALL DEPENDS "${program}")

  # New inputs go to the first folder named, so the seeds stay as they are.
  file(MAKE_DIRECTORY "${program}_corpus")
  add_test(NAME fuzz_${name}
    COMMAND "${program}" -seed=1 -timeout=20 -max_total_time=${NEXTFIRE_FUZZ_SECONDS} "${program}_corpus" ${ARGN})
  set_tests_properties(fuzz_${name} PROPERTIES LABELS fuzz)
endfunction()

# Makes a folder with a file for each line of <name>_seeds.txt.
function(nextfire_fuzz_seeds name)
  file(STRINGS ${name}_seeds.txt lines)
  foreach(line IN LISTS lines)
    string(MD5 digest "${line}")
    file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/${name}_seeds/${digest}" "${line}")
  endforeach()
endfunction()

nextfire_fuzz_seeds(schedule)
nextfire_fuzz_seeds(timestamp)
nextfire_fuzzer(schedule -max_len=300 "-dict=${CMAKE_CURRENT_SOURCE_DIR}/schedule.dict" schedule_seeds)
nextfire_fuzzer(timestamp -max_len=64 timestamp_seeds)
nextfire_fuzzer(tzif -max_len=4096 /usr/share/zoneinfo/Australia /usr/share/zoneinfo/Atlantic)
