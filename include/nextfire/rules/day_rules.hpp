#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <nextfire/rules/cron.hpp>
#include <nextfire/rules/frequency.hpp>

namespace nextfire::detail {

/// Rules that name whole days, for an exclusion or a holiday: each day on which one of them matches at any time.
struct day_rules {
    std::vector<cron> crons{};
    std::vector<frequency> frequencies{};

    friend bool operator==(const day_rules&, const day_rules&) = default;

    void add(const cron& rule) { crons.push_back(rule); }
    void add(const frequency& rule) { frequencies.push_back(rule); }

    [[nodiscard]] std::size_t size() const { return crons.size() + frequencies.size(); }
    [[nodiscard]] bool empty() const { return crons.empty() && frequencies.empty(); }

    template <class Action>
    void for_each(Action action) const {
        for (const cron& rule : crons) {
            action(rule);
        }
        for (const frequency& rule : frequencies) {
            action(rule);
        }
    }

    /// The days that they name in `month`, as bits 1 to 31.
    [[nodiscard]] std::uint64_t days_in(const month_cursor& month) const {
        std::uint64_t days = 0;
        for_each([&](const auto& rule) { days |= access::inside(rule).days_in(month); });
        return days;
    }
};

}  // namespace nextfire::detail
