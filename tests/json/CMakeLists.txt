nextfire_test(json nextfire::compiled nextfire::json)
