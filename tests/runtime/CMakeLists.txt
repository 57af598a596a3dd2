nextfire_test(runtime nextfire::compiled)
