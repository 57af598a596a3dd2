#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include <nextfire/runtime/run.hpp>

namespace nextfire {
namespace detail {

template <class F, class... Arguments>
concept reports_outcome = std::is_void_v<std::invoke_result_t<F, Arguments...>> ||
                          std::same_as<std::invoke_result_t<F, Arguments...>, result<void>>;

}  // namespace detail

/// A job's code. It takes a `const run&` or nothing, and returns `void` or `result<void>`: nothing else, so that a
/// dropped awaitable or error code cannot pass for success. It may be move-only.
template <class F>
concept job_callable = detail::reports_outcome<std::decay_t<F>&, const run&> ||
                       (!std::invocable<std::decay_t<F>&, const run&> && detail::reports_outcome<std::decay_t<F>&>);

namespace detail {

using job_function = unique_function<result<void>(const run&), 1>;

/// Gives every kind of job callable the one signature.
template <class F>
struct job_adapter {
    F callable;

    result<void> operator()(const run& current) {
        if constexpr (std::invocable<F&, const run&>) {
            return call(current);
        } else {
            return call();
        }
    }

    template <class... Arguments>
    result<void> call(const Arguments&... arguments) {
        if constexpr (std::is_void_v<std::invoke_result_t<F&, const Arguments&...>>) {
            callable(arguments...);
            return {};
        } else {
            return callable(arguments...);
        }
    }
};

/// Whether it is a null pointer, or an empty `std::function` or the like.
template <class F>
bool is_null(const F& callable) {
    if constexpr (std::is_pointer_v<F> || requires { callable.operator bool() && callable != nullptr; }) {
        return callable == nullptr;
    } else {
        return false;
    }
}

/// Empty if the callable `is_null`.
template <class F>
job_function adapt(F&& callable) {
    static_assert(job_callable<F>,
                  "a job returns void or nextfire::result<void>, and takes a const nextfire::run& or nothing; to fail, "
                  "throw or return a nextfire::error");
    if constexpr (job_callable<F>) {
        return is_null(callable) ? job_function{} : job_adapter<std::decay_t<F>>{std::forward<F>(callable)};
    } else {
        return {};  // So that the assertion is the only error.
    }
}

}  // namespace detail
}  // namespace nextfire
