#pragma once

#include <cstdint>
#include <string>

#include <nextfire/zones/offset_table.hpp>

namespace nextfire::detail {

/// What a `zone` points to.
struct zone_data {
    std::string name{};
    std::string directory{};  ///< Empty if the zone came from no file.
    offset_table offsets{};
    const zone_data* older = nullptr;
};

/// The span of `data` that holds the second `time`. Null, here and everywhere, stands for UTC.
constexpr offset_span span_in(const zone_data* data, std::int64_t time) {
    return data ? data->offsets.span_at(time) : endless_span(0);
}

}  // namespace nextfire::detail
