# A project that uses nextfire. Conan builds it as the test package, and scripts/check-packages by every other route.
cmake_minimum_required(VERSION 3.21)
project(uses_nextfire LANGUAGES CXX)

set(EXTENSIONS "" CACHE STRING "The extensions to use")
option(COMPILED "Use the compiled mode too" OFF)

if(FROM_GIT)
  include(FetchContent)
  FetchContent_Declare(nextfire GIT_REPOSITORY "${FROM_GIT}" GIT_TAG "${FROM_COMMIT}")
  FetchContent_MakeAvailable(nextfire)
elseif(FROM_FOLDER)
  add_subdirectory("${FROM_FOLDER}" nextfire)
else()
  # The first release, as its docs had it: every later one must satisfy that.
  find_package(nextfire 0.1 REQUIRED COMPONENTS ${EXTENSIONS})
endif()

enable_testing()

add_executable(job job.cpp)
target_link_libraries(job PRIVATE nextfire::nextfire)
add_test(NAME job COMMAND job)

foreach(extension IN LISTS EXTENSIONS)
  add_executable(with_${extension} with_${extension}.cpp)
  target_link_libraries(with_${extension} PRIVATE nextfire::${extension})
  add_test(NAME with_${extension} COMMAND with_${extension})
endforeach()

if(COMPILED)
  add_executable(compiled_job job.cpp)
  target_link_libraries(compiled_job PRIVATE nextfire::compiled)
  add_test(NAME compiled_job COMMAND compiled_job)
  foreach(store IN ITEMS postgres sqlite)
    if(store IN_LIST EXTENSIONS)
      target_link_libraries(with_${store} PRIVATE nextfire::compiled)
    endif()
  endforeach()
endif()
