#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <list>
#include <optional>
#include <utility>
#include <vector>

#include <nextfire/runtime/concurrency_policy.hpp>
#include <nextfire/runtime/policy/overlap.hpp>

namespace nextfire {

/// Counts one job's runs and keeps the line of those waiting. It runs nothing itself and has no lock.
///
/// A `Ticket` is whatever the caller needs in order to start a run later.
template <class Ticket>
class concurrency_gate {
public:
    /// The answer to `offer`.
    struct decision {
        nextfire::admission admission = admission::start;  ///< What became of the ticket.
        std::optional<Ticket> displaced{};                 ///< An older replacement, dropped in favour of this one.
    };

    /// A gate with every slot free.
    explicit concurrency_gate(concurrency_policy policy = {}) : policy_{policy} {}

    /// Gives `ticket` a slot if one is free, and applies `when_busy` if not.
    decision offer(Ticket ticket) {
        if (take_slot()) {
            return {admission::start};
        }
        const detail::admission_plan plan = detail::plan_overlap(policy_, running(), line_.size() - insisting_);
        decision answer{plan.admission};
        if (plan.displaces) {
            answer.displaced =
                take(std::find_if(line_.begin(), line_.end(), [](const entry& one) { return !one.insists; }));
        }
        if (plan.admission != admission::skip) {
            line_.push_back({std::move(ticket), false});
        }
        return answer;
    }

    /// Gives `ticket` a slot or a place in line, whatever `when_busy` says. It is never dropped or displaced.
    admission insist(Ticket ticket) {
        if (take_slot()) {
            return admission::start;
        }
        line_.push_back({std::move(ticket), true});
        ++insisting_;
        return admission::wait;
    }

    /// Ends a run. Its slot goes to the first ticket in line, which is returned; with none in line the slot is free.
    std::optional<Ticket> release() {
        if (line_.empty() || running_ > policy_.max_concurrent) {
            --running_;
            return std::nullopt;
        }
        return take(line_.begin());
    }

    /// Applies from now on. Runs over a lower limit keep their slots, and tickets in line their places.
    void set_policy(concurrency_policy policy) { policy_ = policy; }

    /// Takes out of the line, and returns in order, up to `most` of the tickets for which `wanted(ticket)` holds.
    template <class Predicate>
    std::vector<Ticket> withdraw(Predicate wanted, std::size_t most = SIZE_MAX) {
        std::vector<Ticket> taken;
        for (auto next = line_.begin(); next != line_.end() && taken.size() < most;) {
            const auto place = next++;
            if (wanted(std::as_const(place->ticket))) {
                taken.push_back(take(place));
            }
        }
        return taken;
    }

    /// Calls `visit(ticket)` for each ticket in line, first to last.
    template <class Visitor>
    void each_waiting(Visitor visit) const {
        for (const entry& place : line_) {
            visit(place.ticket);
        }
    }

    /// How many slots are taken.
    [[nodiscard]] std::size_t running() const noexcept { return static_cast<std::size_t>(running_); }

    /// How many tickets are in line.
    [[nodiscard]] std::size_t waiting() const noexcept { return line_.size(); }

private:
    struct entry {
        Ticket ticket;
        bool insists;
    };

    bool take_slot() {
        const bool is_free = running_ < policy_.max_concurrent;
        running_ += is_free ? 1 : 0;
        return is_free;
    }

    Ticket take(typename std::list<entry>::iterator place) {
        Ticket ticket = std::move(place->ticket);
        insisting_ -= place->insists ? 1U : 0U;
        line_.erase(place);
        return ticket;
    }

    concurrency_policy policy_;
    int running_ = 0;
    std::size_t insisting_ = 0;
    std::list<entry> line_;  // Not a deque, which allocates even when empty.
};

}  // namespace nextfire
