#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <nextfire/core/instant.hpp>
#include <nextfire/runtime/history.hpp>
#include <nextfire/runtime/run_id.hpp>
#include <nextfire/zones/zone.hpp>

// Ticks, and the records that they leave.
namespace nextfire::detail {

/// A trigger's name, shared with its ticks and records, which may outlive the trigger. Most triggers have none.
class shared_name {
public:
    shared_name() = default;
    explicit shared_name(std::string_view text)
        : text_{text.empty() ? nullptr : std::make_shared<const std::string>(text)} {}

    [[nodiscard]] std::string_view view() const { return text_ ? std::string_view{*text_} : std::string_view{}; }

private:
    std::shared_ptr<const std::string> text_;
};

/// What asked for a run.
enum class tick_kind : std::uint8_t { scheduled, manual, backfill, one_off };

/// Something that is to be run once, in as many attempts as that takes.
struct tick {
    instant at{};
    tick_kind kind = tick_kind::scheduled;
    bool backlog = false;           ///< It was overdue under `catch_up::all`.
    bool insists = false;           ///< It is in line whatever `when_busy` says, and is never skipped.
    std::uint32_t trigger_key = 0;  ///< See `trigger_state::key`.
    shared_name trigger_name{};
    nextfire::zone zone{};
    run_id id{};
    std::uint64_t iteration = 0;  ///< From 1, once it has a slot.
    int attempts = 0;             ///< Those that have begun.
    int failures = 0;             ///< Those of them that count towards `retry`.
};

/// Consecutive ticks of one trigger.
struct tick_stretch {
    shared_name trigger_name{};
    instant first{};
    instant last{};
    std::uint64_t count = 1;
};

/// The record of a tick that ends at `now`, other than by the end of an attempt.
inline run_record record_of(const tick& ended, outcome why, instant now, std::string error = {}) {
    return {.scheduled_at = ended.at,
            .outcome = why,
            .trigger = std::string{ended.trigger_name.view()},
            .manual = ended.kind == tick_kind::manual,
            .attempt = ended.attempts,
            .started_at = now,
            .error = std::move(error),
            .last_scheduled_at = ended.at,
            .backfill = ended.kind == tick_kind::backfill};
}

/// The record of ticks that were given up at `now`.
inline run_record record_of(const tick_stretch& missed, instant now) {
    return {.scheduled_at = missed.first,
            .outcome = outcome::missed,
            .trigger = std::string{missed.trigger_name.view()},
            .started_at = now,
            .last_scheduled_at = missed.last,
            .ticks = missed.count};
}

/// Whether `next` adds to a record of skips, rather than get its own. That record is for `trigger`, or for `manual`
/// runs, and only other skips have been recorded since. So a long run's skips do not push all else out of the history.
inline bool extends_skips(const run_record& next, std::string_view trigger, bool manual) {
    return next.outcome == outcome::skipped && next.trigger == trigger && next.manual == manual;
}

}  // namespace nextfire::detail
