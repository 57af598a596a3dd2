#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <string_view>  // The lightest header that declares std::hash.

namespace nextfire {

/// Names one run, through all its attempts. A stored run's is positive, and unique in its store, so it is
/// the key by which to make the work idempotent. A run that is in no store has a negative one.
struct run_id {
    std::int64_t value = 0;  ///< As the store's tables have it. 0 names no run.

    /// `value`, for a log line or a column.
    constexpr operator std::int64_t() const noexcept { return value; }

    friend auto operator<=>(const run_id&, const run_id&) = default;
};

}  // namespace nextfire

/// Lets a `run_id` be the key of an unordered container.
template <>
struct std::hash<nextfire::run_id> {
    std::size_t operator()(nextfire::run_id id) const noexcept { return static_cast<std::size_t>(id.value); }
};
