add_test(NAME examples COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/examples_test.py")
set_tests_properties(examples PROPERTIES TIMEOUT 120 ENVIRONMENT "EXAMPLES=$<TARGET_FILE_DIR:example_demo>")

add_test(NAME workflow_service COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/workflow_service_test.py")
set_tests_properties(workflow_service PROPERTIES
  TIMEOUT 120 ENVIRONMENT "EXAMPLES=$<TARGET_FILE_DIR:example_workflow_service>")
