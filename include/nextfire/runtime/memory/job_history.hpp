#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include <nextfire/runtime/policy/tick.hpp>

namespace nextfire::detail {

/// How a job's ticks have ended: the counts, and the last few records. It allocates as they come.
class job_history {
public:
    /// `trigger` is the one that `record` names. `limit` changes only along with `set_limit`.
    void add(run_record&& record, const shared_name& trigger, std::size_t limit) {
        counts_[record.outcome] += record.ticks;
        if (limit == 0 || extend_skips(record)) {
            return;
        }
        entry added = compact(std::move(record), trigger);
        if (entries_.size() < limit) {
            entries_.push_back(std::move(added));
        } else {
            entries_[oldest_] = std::move(added);
            oldest_ = oldest_ + 1 == limit ? 0 : oldest_ + 1;
        }
    }

    /// Keeps the newest `limit`.
    void set_limit(std::size_t limit) noexcept {
        std::rotate(entries_.begin(), entries_.begin() + static_cast<std::ptrdiff_t>(oldest_), entries_.end());
        entries_.erase(entries_.begin(),
                       entries_.end() - static_cast<std::ptrdiff_t>((std::min)(limit, entries_.size())));
        oldest_ = 0;
    }

    [[nodiscard]] const nextfire::counts& counts() const { return counts_; }

    /// Oldest first.
    [[nodiscard]] std::vector<run_record> records() const {
        std::vector<run_record> all;
        all.reserve(entries_.size());
        for (std::size_t index = 0; index < entries_.size(); ++index) {
            all.push_back(expand(entries_[place_of(index)]));
        }
        return all;
    }

private:
    /// The parts of a record that most lack.
    struct texts {
        std::string error;
        std::string output;
        std::vector<std::string> earlier_errors;
    };

    /// A `run_record` in under half the space, since every job keeps several.
    struct entry {
        instant scheduled_at;
        instant last_scheduled_at;
        instant started_at;
        std::chrono::milliseconds duration;
        std::uint64_t ticks;
        shared_name trigger;
        std::unique_ptr<const texts> text;
        int attempt;
        nextfire::outcome outcome;
        bool manual;
        bool backfill;
    };

    static entry compact(run_record&& from, const shared_name& trigger) {
        entry made{from.scheduled_at, from.last_scheduled_at, from.started_at, from.duration, from.ticks,   trigger,
                   nullptr,           from.attempt,           from.outcome,    from.manual,   from.backfill};
        if (!from.error.empty() || !from.output.empty() || !from.earlier_errors.empty()) {
            made.text = std::make_unique<const texts>(
                texts{std::move(from.error), std::move(from.output), std::move(from.earlier_errors)});
        }
        return made;
    }

    static run_record expand(const entry& from) {
        run_record record{.scheduled_at = from.scheduled_at,
                          .outcome = from.outcome,
                          .trigger = std::string{from.trigger.view()},
                          .manual = from.manual,
                          .attempt = from.attempt,
                          .started_at = from.started_at,
                          .duration = from.duration,
                          .last_scheduled_at = from.last_scheduled_at,
                          .ticks = from.ticks,
                          .backfill = from.backfill};
        if (from.text) {
            record.error = from.text->error;
            record.output = from.text->output;
            record.earlier_errors = from.text->earlier_errors;
        }
        return record;
    }

    [[nodiscard]] std::size_t place_of(std::size_t index) const { return (oldest_ + index) % entries_.size(); }

    bool extend_skips(const run_record& record) {
        for (std::size_t index = entries_.size(); record.outcome == outcome::skipped && index-- > 0;) {
            entry& earlier = entries_[place_of(index)];
            if (earlier.outcome != outcome::skipped) {
                break;
            }
            if (extends_skips(record, earlier.trigger.view(), earlier.manual)) {
                earlier.last_scheduled_at = record.last_scheduled_at;
                earlier.ticks += record.ticks;
                return true;
            }
        }
        return false;
    }

    nextfire::counts counts_;
    std::vector<entry> entries_;  // A ring, once it is full.
    std::size_t oldest_ = 0;
};

}  // namespace nextfire::detail
