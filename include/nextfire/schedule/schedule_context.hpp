#pragma once

#include <optional>

#include <nextfire/core/instant.hpp>
#include <nextfire/zones/zone.hpp>

namespace nextfire {

/// What a schedule's host supplies for the rules that leave it open.
struct schedule_context {
    /// The zone of each rule that has none.
    zone default_zone{};

    /// Anchors each interval that has no origin: its first fire is one period after this.
    std::optional<instant> origin{};
};

}  // namespace nextfire
