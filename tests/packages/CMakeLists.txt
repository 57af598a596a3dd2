# scripts/check-packages tries every route in full. This is the part that is quick enough for each run of the tests.
add_test(NAME from_source_needs_no_database
  COMMAND "${CMAKE_COMMAND}" -S "${PROJECT_SOURCE_DIR}/test_package" -B user -G "${CMAKE_GENERATOR}"
          "-DFROM_FOLDER=${PROJECT_SOURCE_DIR}" -DCOMPILED=ON --no-warn-unused-cli
          -DCMAKE_DISABLE_FIND_PACKAGE_SQLite3=ON -DCMAKE_DISABLE_FIND_PACKAGE_PostgreSQL=ON)
