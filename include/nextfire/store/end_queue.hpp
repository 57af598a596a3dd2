#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <iterator>
#include <utility>
#include <vector>

#include <nextfire/store/ends.hpp>
#include <nextfire/store/lease.hpp>

namespace nextfire::detail {

/// The ends that a member has yet to save. Used under the scheduler's lock.
///
/// An end is *put off* when another transaction has its job locked. That is usually over in a moment, so at first it is
/// tried again at once, and callers wait for it. After that it holds nothing up but the scheduler's ending.
class end_queue {
public:
    /// For how long callers wait for an end that was put off.
    static constexpr std::chrono::milliseconds patience{100};

    /// For how long a new end waits for the rest of its batch.
    static constexpr std::chrono::milliseconds longest_unsaved{20};

    void push(run_end end) {
        if (new_.empty()) {
            oldest_new_at_ = real_clock::now();
        }
        new_.push_back(std::move(end));
    }

    /// All of them, for a round.
    std::vector<run_end> take() {
        give_back(std::exchange(put_off_, {}));
        return std::exchange(new_, {});
    }

    /// The round has failed.
    void give_back(std::vector<run_end> ends) {
        new_.insert(new_.begin(), std::make_move_iterator(ends.begin()), std::make_move_iterator(ends.end()));
    }

    /// Takes back those of a round's `ends` that it has put off. The pause before the next try grows with their age.
    void keep_put_off(std::vector<run_end> ends, const std::vector<end_fate>& fates) {
        constexpr std::chrono::milliseconds shortest{2};
        constexpr std::chrono::milliseconds longest{50};
        const real_clock::time_point now = real_clock::now();
        for (std::size_t index = 0; index < ends.size(); ++index) {
            if (fates[index] == end_fate::put_off) {
                run_end& kept = put_off_.emplace_back(std::move(ends[index]));
                kept.first_put_off_at = kept.first_put_off_at.value_or(now);
                latest_put_off_at_ = (std::max)(latest_put_off_at_, *kept.first_put_off_at);
                next_try_at_ = now + std::clamp<real_clock::duration>(now - latest_put_off_at_, shortest, longest);
            }
        }
    }

    [[nodiscard]] bool empty() const { return new_.empty() && put_off_.empty(); }
    [[nodiscard]] bool has_new() const { return !new_.empty(); }
    [[nodiscard]] bool has_put_off() const { return !put_off_.empty(); }

    /// Whether they call for a round. New ones wait a little for the rest of their batch, unless it `is_complete`.
    [[nodiscard]] bool should_save(bool is_complete, real_clock::time_point now) const {
        return (has_new() && (is_complete || now >= oldest_new_at_ + longest_unsaved)) ||
               (has_put_off() && now >= next_try_at_);
    }

    /// Whether an end was put off so lately that callers should still wait for it.
    [[nodiscard]] bool has_fresh_put_off() const {
        return has_put_off() && real_clock::now() < latest_put_off_at_ + patience;
    }

private:
    std::vector<run_end> new_;
    std::vector<run_end> put_off_;
    real_clock::time_point oldest_new_at_;
    real_clock::time_point latest_put_off_at_;
    real_clock::time_point next_try_at_;
};

}  // namespace nextfire::detail
