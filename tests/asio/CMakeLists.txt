nextfire_test(asio nextfire::compiled nextfire::asio)
