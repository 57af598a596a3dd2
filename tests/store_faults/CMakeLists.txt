# What the stores promise when things go wrong around them. It shares the support of ../store.
nextfire_test(store_faults nextfire::compiled nextfire::sqlite nextfire::postgres ${CMAKE_DL_LIBS})
add_dependencies(store_faults_test store_member)
target_compile_definitions(store_faults_test PRIVATE
  NEXTFIRE_POSTGRES_SETTING="fsync=off"
  NEXTFIRE_FIXTURES="${PROJECT_SOURCE_DIR}/tests/store/fixtures"
  NEXTFIRE_MEMBER="$<TARGET_FILE:store_member>"
  NEXTFIRE_POSTGRES_SCRIPT="${PROJECT_SOURCE_DIR}/scripts/lib/postgres.sh")
