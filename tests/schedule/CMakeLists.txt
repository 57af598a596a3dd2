nextfire_test(schedule)

add_executable(bare_build bare_build.cpp)
target_compile_options(bare_build PRIVATE -fno-exceptions -fno-rtti)
target_link_libraries(bare_build PRIVATE nextfire::nextfire)
add_test(NAME bare_build COMMAND bare_build)
