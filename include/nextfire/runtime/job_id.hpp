#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <string_view>  // The lightest header that declares std::hash.

namespace nextfire {

/// Names one job of one scheduler. Once the job is removed the id is stale: harmless, and never a newer job's.
/// A default-constructed id names no job.
struct job_id {
    std::uint32_t slot = 0;        ///< With `generation`, tells the job from all others.
    std::uint32_t generation = 0;  ///< Never 0 for a job.

    friend auto operator<=>(const job_id&, const job_id&) = default;
};

namespace detail {

/// The generations from this one up are those of stored jobs.
inline constexpr std::uint32_t first_stored_generation = 0x8000'0000;

constexpr bool is_stored(job_id id) {
    return id.generation >= first_stored_generation;
}

}  // namespace detail
}  // namespace nextfire

/// Lets a `job_id` be the key of an unordered container.
template <>
struct std::hash<nextfire::job_id> {
    std::size_t operator()(nextfire::job_id id) const noexcept { return id.slot + (std::size_t{id.generation} << 20U); }
};
