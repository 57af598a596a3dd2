add_executable(store_member member.cpp)
target_link_libraries(store_member PRIVATE nextfire::compiled nextfire::sqlite nextfire::postgres)

nextfire_test(store nextfire::compiled nextfire::sqlite nextfire::postgres)
add_dependencies(store_test store_member)
# No test cuts the power, and without fsync a busy disk cannot make a lease run out.
target_compile_definitions(store_test PRIVATE
  NEXTFIRE_POSTGRES_SETTING="fsync=off"
  NEXTFIRE_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures"
  NEXTFIRE_MEMBER="$<TARGET_FILE:store_member>"
  NEXTFIRE_POSTGRES_SCRIPT="${PROJECT_SOURCE_DIR}/scripts/lib/postgres.sh")
