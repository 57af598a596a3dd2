# Defines nextfire::compiled: a static library that is built from the source file beside this one, with the project's
# own compiler and flags, and only if something links it. It holds each store whose extension the project asks for.

if(TARGET nextfire::compiled OR NOT CMAKE_CXX_COMPILER_LOADED)
  return()
endif()

add_library(nextfire_compiled STATIC EXCLUDE_FROM_ALL "${CMAKE_CURRENT_LIST_DIR}/nextfire.cpp")
add_library(nextfire::compiled ALIAS nextfire_compiled)
set_target_properties(nextfire_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_features(nextfire_compiled PUBLIC cxx_std_20)
target_compile_definitions(nextfire_compiled
  PUBLIC NEXTFIRE_SEPARATE_COMPILATION
  PRIVATE $<$<TARGET_EXISTS:nextfire::sqlite>:NEXTFIRE_WITH_SQLITE>
          $<$<TARGET_EXISTS:nextfire::postgres>:NEXTFIRE_WITH_POSTGRES>)
target_link_libraries(nextfire_compiled
  PUBLIC nextfire::nextfire
  PRIVATE $<TARGET_NAME_IF_EXISTS:nextfire::sqlite> $<TARGET_NAME_IF_EXISTS:nextfire::postgres>)
