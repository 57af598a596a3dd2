# The command starts processes and sandboxes them in ways that only Linux has.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  return()
endif()

set(CURSES_NEED_NCURSES TRUE)
set(CURSES_NEED_WIDE TRUE)
find_package(Curses QUIET)
find_package(CLI11 QUIET)
foreach(extension IN ITEMS json postgres sqlite)
  nextfire_find_extension(${extension})
endforeach()
if(NOT (CURSES_FOUND AND CLI11_FOUND AND TARGET nextfire::json AND TARGET nextfire::postgres AND TARGET nextfire::sqlite))
  set(problem "No target nextfire_cli: it needs CLI11, ncurses, nlohmann/json, libpq and SQLite")
  if(NEXTFIRE_BUILD_TESTS)
    message(FATAL_ERROR "${problem}")
  endif()
  message(STATUS "${problem}")
  return()
endif()

foreach(script executor list_files)
  file(READ steps/python/${script}.py ${script}_script)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS steps/python/${script}.py)
endforeach()
configure_file(steps/python/python_scripts.hpp.in python_scripts.hpp @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS "*.cpp")
add_executable(nextfire_cli ${sources})
# One unit, since parsing the libraries costs more than the command does.
set_target_properties(nextfire_cli PROPERTIES OUTPUT_NAME nextfire UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(nextfire_cli PRIVATE . "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(nextfire_cli PRIVATE
  nextfire::compiled nextfire::json nextfire::postgres nextfire::sqlite CLI11::CLI11 ${CURSES_LIBRARIES})

# Someone who installs the library does not wait for the command unless they name it.
if(NOT NEXTFIRE_BUILD_TESTS)
  set_target_properties(nextfire_cli PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
