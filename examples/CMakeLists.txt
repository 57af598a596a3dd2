foreach(example IN ITEMS asio_server daemon demo epoll_loop unit_test workflow_service)
  add_executable(example_${example} ${example}.cpp)
  target_link_libraries(example_${example} PRIVATE nextfire::compiled)
endforeach()

target_link_libraries(example_asio_server PRIVATE nextfire::asio)
target_link_libraries(example_workflow_service PRIVATE nextfire::postgres nextfire::sqlite)
