# Header-only, so that the library is optimised too, and that mode has a test.
nextfire_test(simulation)
target_compile_options(simulation_test PRIVATE -O1)
