# The library behind each header of ext/. This file is installed, and serves the source tree too.

cmake_policy(VERSION 3.21)

# Defines <target> for the folder that holds <header>, which it caches in <variable>.
# Asio ships no CMake package, and Boost's headers are often installed without theirs.
function(_nextfire_find_headers target variable header)
  find_path(${variable} ${header})
  if(${variable})
    add_library(${target} INTERFACE IMPORTED)
    target_include_directories(${target} INTERFACE "${${variable}}")
  endif()
endfunction()

# nextfire_find_extension(<name>): defines nextfire::<name> if its library can be found.
# Otherwise it sets nextfire_<name>_PROBLEM to a sentence that says why not.
function(nextfire_find_extension name)
  if(TARGET nextfire::${name})
    return()
  endif()

  # The library's target, then the arguments of find_package.
  set(needs_asio asio::asio asio CONFIG)
  set(needs_boost_asio Boost::headers Boost 1.78 CONFIG)
  set(needs_date_tz date::date-tz date)
  set(needs_json nlohmann_json::nlohmann_json nlohmann_json 3.11)
  set(needs_postgres PostgreSQL::PostgreSQL PostgreSQL)
  set(needs_sqlite SQLite::SQLite3 SQLite3)
  if(NOT DEFINED needs_${name})
    set(nextfire_${name}_PROBLEM
      "nextfire has no extension '${name}'. It has asio, boost_asio, date_tz, json, postgres and sqlite." PARENT_SCOPE)
    return()
  endif()
  set(package ${needs_${name}})
  list(POP_FRONT package library)

  # A project that has the library already keeps its own copy.
  if(NOT TARGET ${library})
    find_package(${package} QUIET)
  endif()
  if(NOT TARGET ${library} AND name STREQUAL "asio")
    _nextfire_find_headers(${library} ASIO_INCLUDE_DIR asio.hpp)
  elseif(NOT TARGET ${library} AND name STREQUAL "boost_asio")
    # Boost's own name stays free for the project. A Boost that is too old lacks this header.
    _nextfire_find_headers(_nextfire_boost BOOST_ASIO_INCLUDE_DIR boost/asio/cancellation_signal.hpp)
    if(TARGET _nextfire_boost)
      set(library _nextfire_boost)
    endif()
  endif()
  # Newer releases of CMake have renamed this target, and warn of the old name.
  if(name STREQUAL "sqlite" AND TARGET SQLite3::SQLite3)
    set(library SQLite3::SQLite3)
  endif()
  if(NOT TARGET ${library})
    list(JOIN package " " arguments)
    set(nextfire_${name}_PROBLEM "nextfire::${name} needs ${library}, which find_package(${arguments}) did not find. \
Install its development files, or add their prefix to CMAKE_PREFIX_PATH." PARENT_SCOPE)
    return()
  endif()

  add_library(nextfire::${name} INTERFACE IMPORTED GLOBAL)
  target_link_libraries(nextfire::${name} INTERFACE nextfire::nextfire ${library})
  if(name MATCHES "asio$")
    target_link_libraries(nextfire::${name} INTERFACE "$<$<PLATFORM_ID:Windows>:ws2_32;mswsock>")
  endif()
  if(name STREQUAL "boost_asio")
    target_compile_definitions(nextfire::${name} INTERFACE NEXTFIRE_BOOST_ASIO)
  endif()
endfunction()
