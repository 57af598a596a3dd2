foreach(example IN ITEMS asio_server daemon demo epoll_loop unit_test)
  add_executable(example_${example} ${example}.cpp)
  target_link_libraries(example_${example} PRIVATE nextfire::compiled)
endforeach()

target_link_libraries(example_asio_server PRIVATE nextfire::asio)

nextfire_add_subdirectories()
