add_test(NAME job_errors COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/job_errors_test.py")
set_tests_properties(job_errors PROPERTIES TIMEOUT 300 ENVIRONMENT "COMPILER=${CMAKE_CXX_COMPILER}")
