#include <type_traits>

#include <boost/asio/io_context.hpp>

#include "with_asio.cpp"

static_assert(std::is_same_v<nextfire::asio::io_context, boost::asio::io_context>);
