#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include <nextfire/store/round_runner.hpp>

namespace nextfire::detail {

/// A member's four threads. Each has one thing to wait for, so that none holds another up:
/// the rounds; the lease; other members' news; and the user's code, to which it publishes what the others leave.
class member_threads {
public:
    explicit member_threads(membership& member)
        : member_{&member}, core_{&member.core()}, worker_{member.worker().get()} {
        try {
            for (const auto duty : {&member_threads::keep_lease, &member_threads::listen, &member_threads::publish,
                                    &member_threads::run_rounds}) {
                threads_.emplace_back(duty, this);
            }
        } catch (...) {
            join();
            throw;
        }
    }

    member_threads(const member_threads&) = delete;
    member_threads& operator=(const member_threads&) = delete;

    /// Saves what is unsaved, and leaves the store. If that takes more than a few seconds, it gives up.
    ~member_threads() {
        constexpr std::chrono::seconds longest_close{3};
        stop_listening_.raise();
        scheduler_lock held = core_->lock();
        is_closing_ = true;
        worker_->request_round();
        changed_.wait_for(held, longest_close, [this] { return has_left_; });
        held.unlock();
        join();
    }

private:
    void wake_publisher() {
        has_news_to_publish_ = true;
        changed_.notify_all();
    }

    void join() {
        stop_listening_.raise();
        member_->give_up().raise();
        {
            const scheduler_lock held = core_->lock();
            is_closing_ = has_left_ = true;
            changed_.notify_all();
        }
        for (std::thread& thread : threads_) {
            thread.join();
        }
    }

    void run_rounds() {
        round_runner runner{*member_};
        scheduler_lock held = core_->lock();
        bool is_saved = true;
        const auto should_end = [this] {
            pass_on();
            return is_closing_ && (has_left_ || !worker_->has_put_off_ends());
        };
        while (std::optional<round_plan> plan = worker_->next_round(held, should_end)) {
            held.unlock();
            result<round_result> done = capture([&] { return runner.run(*plan); });
            held.lock();
            core_->observe();
            if (done) {
                worker_->finish_round(*plan, *std::move(done));
                is_saved = !worker_->has_put_off_ends();
            } else {
                worker_->fail_round(*plan, done.error().message());
                is_saved = false;
            }
            pass_on();
        }
        held.unlock();
        if (is_saved) {
            static_cast<void>(capture([this] { member_->leave(); }));  // If it fails, the lease runs out by itself.
        }
        held.lock();
        has_left_ = true;
        changed_.notify_all();
    }

    /// A caller that waits for the worker publishes what that leaves. Otherwise the publisher does.
    void pass_on() {
        core_->note_change();
        if (!worker_->has_waiters() && core_->needs_publishing()) {
            wake_publisher();
        }
    }

    void keep_lease() {
        lease& own = member_->lease();
        for (std::chrono::milliseconds pause = own.length() / 3; member_->give_up().sleep_for(pause);) {
            const result<void> renewed = own.has_joined() ? capture([&] { own.renew(); }) : result<void>{};
            const scheduler_lock held = core_->enter();
            if (renewed) {
                worker_->failures().succeed(store_use::lease);
            } else {
                worker_->failures().fail(store_use::lease, renewed.error().message());
            }
            pause = renewed ? own.length() / 3 : (std::min)(own.length() / 10, std::chrono::milliseconds{250});
            wake_publisher();
        }
    }

    void listen() {
        while (!stop_listening_.is_raised()) {
            if (const unsigned heard = member_->store().backend().await_news(stop_listening_)) {
                const scheduler_lock held = core_->lock();
                worker_->hear(heard & news::all);
            }
        }
    }

    /// It also watches the lease, since it is the one thread that never waits for the database.
    void publish() {
        const lease& own = member_->lease();
        scheduler_lock held = core_->lock();
        while (!is_closing_) {
            const real_clock::time_point look_at =
                real_clock::now() + (std::min)(own.length() / 10, std::chrono::milliseconds{1000});
            const bool may_lapse = own.is_shared() && own.has_joined() && !own.is_in_doubt();
            changed_.wait_until(held, may_lapse ? (std::min)(look_at, own.good_until()) : look_at,
                                [this] { return has_news_to_publish_ || is_closing_; });
            has_news_to_publish_ = false;
            core_->observe();
            worker_->watch();
            core_->publish_in_background(held);
        }
    }

    membership* member_;
    scheduler_core* core_;
    worker* worker_;
    stop_flag stop_listening_;
    std::condition_variable changed_;  // For the next three, which are under the scheduler's lock.
    bool has_news_to_publish_ = false;
    bool is_closing_ = false;
    bool has_left_ = false;
    std::vector<std::thread> threads_;
};

}  // namespace nextfire::detail
