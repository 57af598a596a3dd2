#pragma once

#include <type_traits>

#include <nextfire/core/result.hpp>

namespace nextfire::detail {

/// What `work()` returns, or the error that it throws.
template <class Work>
auto capture(Work work) -> result<decltype(work())> {
    try {
        if constexpr (std::is_void_v<decltype(work())>) {
            work();
            return {};
        } else {
            return work();
        }
    } catch (const exception& failure) {
        return failure.error();
    }
}

}  // namespace nextfire::detail
