#pragma once

#include <nextfire/rules/cron.hpp>

namespace nextfire::detail {

/// A systemd calendar event. Its times are those of a cron rule whose day fields must both match, and it is searched as
/// one. It is a kind of its own because cron has no text for some of them, such as "Thu 2027-*-05".
struct calendar_event {
    cron times{blank{}};

    friend constexpr bool operator==(const calendar_event&, const calendar_event&) = default;
};

}  // namespace nextfire::detail
