#pragma once

#include <bit>
#include <cstdint>

// Every search is written once, as a template over its direction. These are the steps that differ.

namespace nextfire::detail {

enum class direction { forward, backward };

template <direction D>
inline constexpr bool is_forward = D == direction::forward;

/// One step in the direction.
template <direction D>
inline constexpr int step = is_forward<D> ? 1 : -1;

/// What a search gives when it finds nothing: past every real answer, yet safe to add an offset to.
template <direction D>
inline constexpr std::int64_t beyond = step<D> * (std::int64_t{1} << 60);

/// Whether a search meets `a` before `b`.
template <direction D>
constexpr bool precedes(std::int64_t a, std::int64_t b) {
    return is_forward<D> ? a < b : a > b;
}

/// Of `a` and `b`, the one that a search meets first.
template <direction D>
constexpr std::int64_t nearer(std::int64_t a, std::int64_t b) {
    return precedes<D>(a, b) ? a : b;
}

/// Of `a` and `b`, the one that a search meets last.
template <direction D>
constexpr std::int64_t farther(std::int64_t a, std::int64_t b) {
    return precedes<D>(a, b) ? b : a;
}

constexpr std::uint64_t bit(int index) {
    return std::uint64_t{1} << index;
}

constexpr bool has_bit(std::uint64_t bits, int index) {
    return (bits >> index & 1U) != 0;
}

/// The bits from `low` to `high`, both included. `high` is at most 62.
constexpr std::uint64_t bit_range(int low, int high) {
    return bit(high + 1) - bit(low);
}

/// What `nearest_bit` gives when no bit is left.
template <direction D>
inline constexpr int no_bit = is_forward<D> ? 63 : -1;

/// The first set bit at or past `from`. A guard bit at the far end stands in for a branch on "none".
template <direction D>
constexpr int nearest_bit(std::uint64_t bits, int from) {
    if constexpr (is_forward<D>) {
        return std::countr_zero((bits & ~std::uint64_t{0} << from) | bit(63));
    } else {
        return 62 - std::countl_zero((bits << 1U & ((std::uint64_t{2} << (from + 1)) - 1)) | 1U);
    }
}

/// Where a search of all the bits starts.
template <direction D>
inline constexpr int edge_bit = is_forward<D> ? 0 : 62;

template <direction D>
constexpr int first_bit(std::uint64_t bits) {
    return nearest_bit<D>(bits, edge_bit<D>);
}

/// `yes` if `condition`, else `no`, with no branch: on which side a search falls is as good as random.
constexpr int pick(bool condition, int yes, int no) {
    return no ^ ((yes ^ no) & -static_cast<int>(condition));
}

/// The first of `origin`, `origin + period`, ... at or past `from`. `from - origin + period` must not overflow.
template <direction D>
constexpr std::int64_t nearest_on_grid(std::int64_t origin, std::int64_t period, std::int64_t from) {
    if (from < origin) {
        return is_forward<D> ? origin : beyond<D>;
    }
    const std::int64_t ahead = from + (is_forward<D> ? period - 1 : 0);
    return ahead - (ahead - origin) % period;
}

}  // namespace nextfire::detail
