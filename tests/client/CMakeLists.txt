# What a client can do to a store, and what a migration promises. It shares the support of ../store.
add_executable(doomed_migration doomed_migration.cpp)
target_include_directories(doomed_migration PRIVATE ..)
target_link_libraries(doomed_migration PRIVATE nextfire::compiled nextfire::sqlite nextfire::postgres)

nextfire_test(client nextfire::compiled nextfire::sqlite nextfire::postgres)
add_dependencies(client_test store_member doomed_migration)
target_compile_definitions(client_test PRIVATE
  NEXTFIRE_POSTGRES_SETTING="fsync=off"
  NEXTFIRE_DOOMED_MIGRATION="$<TARGET_FILE:doomed_migration>"
  NEXTFIRE_FIXTURES="${PROJECT_SOURCE_DIR}/tests/store/fixtures"
  NEXTFIRE_MEMBER="$<TARGET_FILE:store_member>"
  NEXTFIRE_POSTGRES_SCRIPT="${PROJECT_SOURCE_DIR}/scripts/lib/postgres.sh")
