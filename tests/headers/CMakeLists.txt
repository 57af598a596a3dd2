# The job's file comes first, so that its static objects are made before those of the file that has the zone data.
add_executable(headers_berlin berlin_job.cpp berlin_main.cpp)
target_link_libraries(headers_berlin PRIVATE nextfire::nextfire)
target_link_options(headers_berlin PRIVATE LINKER:--no-as-needed)

# This one gets a table made from this machine's tzdata, so that it can be compared with this machine's files.
set(generator "${PROJECT_SOURCE_DIR}/scripts/embed-tzdata")
set(fresh_table "${CMAKE_CURRENT_BINARY_DIR}/nextfire/zones/tzdata_table.hpp")
file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/nextfire/zones")
# It depends on a copy, which changes with the content: an upgraded package's files may be older than the table.
configure_file(/usr/share/zoneinfo/tzdata.zi tzdata.zi COPYONLY)
add_custom_command(OUTPUT "${fresh_table}" DEPENDS "${generator}" "${CMAKE_CURRENT_BINARY_DIR}/tzdata.zi"
  COMMAND Python3::Interpreter "${generator}" > "${fresh_table}")
add_executable(headers_print_zones print_zones.cpp)
target_include_directories(headers_print_zones PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_sources(headers_print_zones PRIVATE "${fresh_table}")
target_link_libraries(headers_print_zones PRIVATE nextfire::nextfire)

add_test(NAME headers_text COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/text_test.py")
add_test(NAME headers_programs COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/programs_test.py")
set_tests_properties(headers_programs PROPERTIES TIMEOUT 120 ENVIRONMENT "PROGRAMS=${CMAKE_CURRENT_BINARY_DIR}")
