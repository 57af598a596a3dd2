nextfire_test(recurrence)
