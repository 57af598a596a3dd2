# Optimised, as users build it.
add_executable(oracles_fires fires.cpp)
target_compile_options(oracles_fires PRIVATE -O2)
target_link_libraries(oracles_fires PRIVATE nextfire::nextfire)

# Debian's dateutil and numpy are installed for its own Python, which need not be the first on the path.
execute_process(COMMAND "${Python3_EXECUTABLE}" -c "import dateutil, numpy" RESULT_VARIABLE lacks_modules ERROR_QUIET)
set(python "${Python3_EXECUTABLE}")
if(lacks_modules)
  set(python /usr/bin/python3)
endif()

# A quick share of each. compare.py takes any count.
foreach(share IN ITEMS dateutil:2000 rrule_model:500 systemd:400 numpy:1000)
  string(REPLACE ":" ";" share "${share}")
  list(GET share 0 oracle)
  add_test(NAME oracle_${oracle}
    COMMAND "${python}" -B "${CMAKE_CURRENT_SOURCE_DIR}/compare.py" $<TARGET_FILE:oracles_fires> ${share})
  set_tests_properties(oracle_${oracle} PROPERTIES TIMEOUT 300)
endforeach()
