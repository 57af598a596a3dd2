#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <utility>

#include <nextfire/store/database.hpp>
#include <nextfire/store/process.hpp>

namespace nextfire::detail {

using real_clock = std::chrono::steady_clock;  // Databases do not follow a scheduler's clock.

/// A member's row in nextfire_members. While that is renewed in time, nobody takes its runs. Safe between threads.
class lease {
public:
    lease(database& store, std::chrono::milliseconds length, const stop_flag& give_up)
        : database_{&store}, length_{length}, give_up_{&give_up}, is_shared_{store.backend().is_shared()} {}

    [[nodiscard]] std::int64_t member() const { return member_; }
    [[nodiscard]] std::chrono::milliseconds length() const { return length_; }
    [[nodiscard]] bool is_shared() const { return is_shared_; }
    [[nodiscard]] bool has_joined() const { return good_until_.load() != real_clock::time_point{}; }

    /// How many times the lease has run out, or may have. It never blocks.
    [[nodiscard]] std::uint64_t lapses() const { return past_lapses_ + (is_in_doubt() ? 1U : 0U); }

    /// How many times the row had to be made anew, as at first. Its listings go when it does.
    [[nodiscard]] std::uint64_t joins() const { return joins_; }

    /// When `lapses` will next rise, unless the lease is renewed.
    [[nodiscard]] real_clock::time_point good_until() const { return good_until_; }

    /// Joins the fleet, or extends the lease. Throws `store_error`.
    void renew() {
        const std::scoped_lock turn{renewing_};
        if (has_ended_) {
            return;
        }
        const real_clock::time_point asked_at = real_clock::now();
        transaction store = database_->begin({.member = member_, .give_up = give_up_, .is_urgent = true});
        const bool has_row =
            !store
                 .query("UPDATE nextfire_members SET lease_until = {after_ms: $2} WHERE id = $1 RETURNING id",
                        {member_, length_})
                 .empty();
        if (!has_row) {
            store.query("INSERT INTO nextfire_members VALUES ($1, {after_ms: $2}, $3, 0, $4)",
                        {member_, length_, process_id(), host_name()});
            store.tell(news::chores);
            is_joining_ = true;
        }
        // Where no other member can be, a lease that has run out was in no danger: the machine has only slept.
        const bool was_safe = !is_joining_ && (store.facts().has_lease || !is_shared_);
        store.commit();

        past_lapses_ += has_joined() && (!was_safe || is_in_doubt()) ? 1U : 0U;
        joins_ += std::exchange(is_joining_, false) ? 1U : 0U;
        // From before the request, so that this member doubts its lease before any other can see it end.
        good_until_ = (std::max)(good_until_.load(), asked_at + length_);
    }

    /// It is not renewed again, so that its row can be deleted.
    void end() {
        const std::scoped_lock turn{renewing_};
        has_ended_ = true;
    }

    /// Whether it may have run out, and has not been renewed since.
    [[nodiscard]] bool is_in_doubt() const {
        return is_shared_ && has_joined() && real_clock::now() >= good_until_.load();
    }

private:
    database* database_;
    std::chrono::milliseconds length_;
    const stop_flag* give_up_;
    bool is_shared_;
    std::int64_t member_ = new_member_id();
    std::mutex renewing_;
    bool has_ended_ = false;
    bool is_joining_ = false;  // It outlasts a commit that seems to fail, which may have made the row all the same.
    std::atomic<real_clock::time_point> good_until_{};
    std::atomic<std::uint64_t> past_lapses_{0};
    std::atomic<std::uint64_t> joins_{0};
};

}  // namespace nextfire::detail
