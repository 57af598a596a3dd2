nextfire_test(policy nextfire::compiled)
