set(graphile_version 0.17.3)
set(graphile_folder "${CMAKE_CURRENT_BINARY_DIR}/graphile-worker-${graphile_version}")
add_custom_command(OUTPUT "${graphile_folder}/installed"
  COMMAND npm install --prefix "${graphile_folder}" --no-save --no-package-lock --ignore-scripts --no-audit --no-fund
          graphile-worker@${graphile_version}
  # npm writes this one regardless, with the address of whichever registry it used.
  COMMAND "${CMAKE_COMMAND}" -E rm -f "${graphile_folder}/node_modules/.package-lock.json"
  COMMAND "${CMAKE_COMMAND}" -E touch "${graphile_folder}/installed"
  VERBATIM)
add_custom_target(graphile_worker ALL DEPENDS "${graphile_folder}/installed")

nextfire_benchmark(store nextfire::compiled nextfire::sqlite nextfire::postgres)
# The scratch databases are the tests' own, and the timing is the runtime benchmarks'.
target_include_directories(store_benchmark PRIVATE "${PROJECT_SOURCE_DIR}/tests/store" ../runtime)
target_compile_definitions(store_benchmark PRIVATE
  NEXTFIRE_POSTGRES_SETTING="fsync=on"
  NEXTFIRE_POSTGRES_SCRIPT="${PROJECT_SOURCE_DIR}/scripts/lib/postgres.sh"
  NEXTFIRE_GRAPHILE_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/graphile.cjs"
  NEXTFIRE_GRAPHILE_MODULES="${graphile_folder}/node_modules")

# With the tests in the same build, the compiled library is theirs, and so are its flags.
if(NOT NEXTFIRE_BUILD_TESTS)
  target_compile_options(nextfire_compiled PRIVATE -O2)
  target_compile_definitions(nextfire_compiled PRIVATE NDEBUG)
endif()
