#pragma once

// Brings in standalone Asio or Boost.Asio, and gives one name to each thing that the two spell differently.
//
// Each has its own NEXTFIRE_ASIO_NAMESPACE, so that the source files of one program need not agree on the library.

#if defined(NEXTFIRE_BOOST_ASIO) || (!__has_include(<asio/io_context.hpp>) && __has_include(<boost/asio.hpp>))

#include <boost/version.hpp>
#if BOOST_VERSION < 107800
#error "nextfire needs the Asio of Boost 1.78 or later, for its cancellation slots"
#endif

// Asio 1.22 looks for coroutines in clang only by a macro that later versions of clang have dropped.
#if defined(__clang__) && !defined(BOOST_ASIO_HAS_CO_AWAIT)
#if defined(BOOST_ASIO_DETAIL_CONFIG_HPP)
#error "Asio does not see clang's coroutines: include <nextfire/ext/asio.hpp> first, or define BOOST_ASIO_HAS_CO_AWAIT"
#endif
#define BOOST_ASIO_HAS_CO_AWAIT 1
#endif

#include <boost/asio/associated_cancellation_slot.hpp>
#include <boost/asio/async_result.hpp>
#include <boost/asio/awaitable.hpp>
#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/cancellation_signal.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/system_executor.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/system/system_error.hpp>

#define NEXTFIRE_ASIO_NAMESPACE on_boost_asio

namespace nextfire {

/// The Asio that the extension is built on.
namespace asio = ::boost::asio;

namespace detail {
using asio_error_code = ::boost::system::error_code;
using asio_system_error = ::boost::system::system_error;
}  // namespace detail
}  // namespace nextfire

#else

// As above.
#if defined(__clang__) && !defined(ASIO_HAS_CO_AWAIT)
#if defined(ASIO_DETAIL_CONFIG_HPP)
#error "this Asio does not see clang's coroutines: include <nextfire/ext/asio.hpp> first, or define ASIO_HAS_CO_AWAIT"
#endif
#define ASIO_HAS_CO_AWAIT 1
#endif

#include <asio/associated_cancellation_slot.hpp>
#include <asio/async_result.hpp>
#include <asio/awaitable.hpp>
#include <asio/bind_cancellation_slot.hpp>
#include <asio/cancellation_signal.hpp>
#include <asio/co_spawn.hpp>
#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>
#include <asio/strand.hpp>
#include <asio/system_error.hpp>
#include <asio/system_executor.hpp>
#include <asio/use_awaitable.hpp>

#define NEXTFIRE_ASIO_NAMESPACE on_standalone_asio

namespace nextfire {

/// The Asio that the extension is built on.
namespace asio = ::asio;

namespace detail {
using asio_error_code = ::asio::error_code;
using asio_system_error = ::asio::system_error;
}  // namespace detail
}  // namespace nextfire

#endif
