// Random adds, edits, pauses, one-shots, timers, slow runs, failures of jobs and of the executor, and clock steps, with
// every promise checked after each.
// NEXTFIRE_SEEDS sets how many seeds to try.

#include <cstdlib>
#include <map>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include <nextfire/nextfire.hpp>

#include "chance.hpp"
#include "expected_job.hpp"
#include "expected_timers.hpp"
#include "support/catch.hpp"

namespace simulation {
namespace {

struct open_run {
    nf::job_id job;
    nf::completion token;
};

template <class Executor>
class world {
public:
    explicit world(unsigned seed) : dice_{seed} {
        jobs_.on_event([this](const nf::event& event) { note(event); });
    }

    /// The first promise that was broken; empty if none was.
    std::string play(int moves) {
        for (int move = 0; move < moves && fault_.empty(); ++move) {
            move_clock();
            act();
            jobs_.poll();
            audit();
            if (below(3) == 0) {
                timers_.act(jobs_);
                jobs_.poll();
                audit();
            }
        }
        jobs_.on_event([](const nf::event&) {});
        jobs_.stop();
        require(timers_.has_ended_each_delay_once(), "a delay's callback is called exactly once");
        return fault_;
    }

private:
    std::size_t below(std::size_t limit) { return dice_.below(limit); }

    template <class T>
    T one_of(std::initializer_list<T> choices) {
        return dice_.one_of(choices);
    }

    Executor make_executor() {
        if constexpr (std::is_same_v<Executor, unreliable_executor>) {
            return {&dice_};
        } else {
            return {};
        }
    }

    /// On either side of now and of the grace. The half second keeps it off the ticks of every rule.
    instant any_one_shot_time() {
        return clock_.now() + 500ms + one_of<milliseconds>({-1h, -301s, -5min, -1s, 0s, 30s, 10min, 3h});
    }

    void require(bool holds, const char* promise) {
        if (!holds && fault_.empty()) {
            fault_ = std::string{promise} + ", at " + nf::to_iso(clock_.now());
        }
    }

    void move_clock() {
        const bool is_step = below(8) == 0;
        const auto step = is_step ? one_of<milliseconds>({-4h, -2h, -61s, -30s, 30s, 10min, 4h}) : 0ms;
        const instant before = clock_.now();
        clock_.advance(one_of<milliseconds>({0s, 1ms, 7s, 20s, 20s, 1min, 1min, 6min, 70min}));
        clock_.jump(step);
        has_stepped_back_ = has_stepped_back_ || step < 0ms;
        const instant restored = is_step ? note_step(step, before) : instant{};
        for (auto& [id, job] : expected_) {
            for (auto& [name, trigger] : job.triggers) {
                trigger.move_clock(step, clock_.now(), restored, trigger.enabled && !job.paused);
            }
        }
    }

    /// The time before the step back that `step` puts right, if there is one.
    instant note_step(milliseconds step, instant before) {
        instant restored{};
        std::erase_if(steps_back_, [&](const auto& earlier) {
            const auto [size, from] = earlier;
            const bool puts_right = step > 0ms && step >= size - 1min && clock_.now() >= from - 1min;
            restored = puts_right ? std::max(restored, from) : restored;
            return puts_right || from <= clock_.now() - step;
        });
        if (step < -1min) {
            steps_back_.emplace(steps_back_.begin(), -step, before);
            steps_back_.resize(std::min<std::size_t>(steps_back_.size(), 8));
        }
        return restored;
    }

    void act() {
        const std::size_t roll = below(12);
        if (expected_.size() < 2 || (roll == 0 && expected_.size() < 6)) {
            add();
            return;
        }
        const auto chosen = dice_.place_in(expected_);
        auto& [id, job] = *chosen;
        if (roll == 1 && below(3) == 0) {
            jobs_.remove(id);
            expected_.erase(chosen);
        } else if (roll == 2 || (roll == 3 && job.paused)) {
            toggle_pause(id, job);
        } else if (roll == 4 || roll == 5) {
            edit_trigger(id, job, roll == 4);
        } else if (roll == 6) {
            ++job.manual_owed;
            jobs_.run_now(id);
        } else if (roll == 7) {
            jobs_.cancel(id);
        } else if (!open_runs_.empty()) {
            end_a_run();
        }
    }

    void add() {
        expected_job job{
            .options =
                {
                    .max_concurrent = one_of({1, 1, 2, nf::unlimited}),
                    .when_busy = one_of({nf::when_busy::skip, nf::when_busy::wait, nf::when_busy::replace}),
                    .max_waiting = one_of({0, 1, 3}),
                    .catch_up = one_of({nf::catch_up::none, nf::catch_up::latest, nf::catch_up::all}),
                    .max_catch_up = one_of({1, 4}),
                    .deadline = one_of<std::optional<nf::timespan>>({{}, {}, 30s}),
                    .timeout = one_of<std::optional<nf::timespan>>({{}, 2min}),
                    .max_runs = one_of({nf::unlimited, nf::unlimited, nf::unlimited, 3}),
                    .retry = {.max_attempts = one_of({1, 3}), .delay = 15s},
                },
            .triggers = {},
            .first_attempts = {}};
        std::vector<nf::trigger> triggers;
        for (std::size_t count = below(3); count > 0; --count) {
            const std::string name = std::to_string(count);
            triggers.push_back({.name = name, .when = choose_schedule(job.triggers[name], true)});
        }
        // The add may itself report a one-shot as missed, before its id is known.
        early_events_.emplace();
        const nf::job_id id = jobs_.add(triggers, [this](const nf::run& run) { work(run); }, job.options);
        expected_.emplace(id, std::move(job));
        const auto early = std::exchange(early_events_, std::nullopt);
        for (const nf::event& event : *early) {
            note(event);
        }
    }

    /// Gives the model of a trigger a schedule, and returns that.
    nf::schedule choose_schedule(expected_ticks& trigger, bool is_live) {
        if (trigger.one_shot || below(5) == 0) {
            instant time = any_one_shot_time();
            while (trigger.one_shot && trigger.one_shot->has_had(time)) {
                time += 1ms;
            }
            trigger.reschedule_once(time, clock_.now(), is_live);
            return nf::once(time);
        }
        const rule& chosen = rules[below(rules.size())];
        if (chosen.period != trigger.period) {
            trigger.reschedule(chosen.period, chosen.is_elapsed, clock_.now());
        }
        return chosen.text;
    }

    void toggle_pause(nf::job_id id, expected_job& job) {
        job.paused = !job.paused;
        for (auto& [name, trigger] : job.triggers) {
            if (!job.paused) {
                trigger.release(clock_.now(), trigger.enabled);
            }
        }
        job.paused ? jobs_.pause(id) : jobs_.resume(id);
    }

    void edit_trigger(nf::job_id id, expected_job& job, bool toggle) {
        if (job.triggers.empty()) {
            return;
        }
        auto& [name, trigger] = *dice_.place_in(job.triggers);
        if (toggle) {
            trigger.enabled = !trigger.enabled;
            if (trigger.enabled) {
                trigger.release(clock_.now(), !job.paused);
            }
            jobs_.enable(id, name, trigger.enabled);
            return;
        }
        const nf::schedule when = choose_schedule(trigger, trigger.enabled && !job.paused);
        if (below(2) == 0) {
            jobs_.reschedule(id, name, when);
            return;
        }
        std::vector<nf::trigger> triggers;
        for (const nf::trigger_status& each : jobs_.triggers(id)) {
            triggers.push_back({each.name, each.name == name ? when : each.when, each.enabled});
        }
        jobs_.update(id, triggers, job.options);
    }

    void end_a_run() {
        const auto chosen = dice_.place_in(open_runs_);
        open_run ending = std::move(*chosen);
        open_runs_.erase(chosen);
        if (expected_.contains(ending.job)) {
            --expected_.at(ending.job).in_progress;
        }
        const std::size_t roll = below(4);
        if (roll == 0) {
            ending.token.fail("it failed late");
        } else if (roll != 1 && !ending.token.stop_requested()) {
            ending.token.succeed();
        }
    }

    void work(const nf::run& run) {
        require(expected_.contains(run.job), "no run is claimed after remove");
        expected_job& job = expected_.at(run.job);
        require(run.manual || (!job.paused && job.triggers.at(run.trigger_name).enabled),
                "no run is claimed while off");
        require(job.in_progress < job.options.max_concurrent, "max_concurrent holds");
        require(run.attempt <= job.options.retry.max_attempts, "max_attempts holds");
        require(has_stepped_back_ || run.scheduled_at <= clock_.now(), "no run is early");
        if (run.attempt == 1) {
            check_first_attempt(job, run);
        }
        const std::size_t roll = below(5);
        if (roll == 0) {
            throw std::runtime_error{"it failed"};
        }
        if (roll == 1) {
            ++job.in_progress;
            open_runs_.push_back({run.job, run.defer()});
        }
    }

    void check_first_attempt(expected_job& job, const nf::run& run) {
        require(!job.options.deadline || clock_.now() - run.scheduled_at <= *job.options.deadline,
                "the deadline holds");
        if (run.manual) {
            return;
        }
        require(++job.scheduled_runs <= job.options.max_runs, "max_runs holds");
        const std::size_t attempts = ++job.first_attempts[{run.trigger_name, run.scheduled_at}];
        const std::size_t owed = job.triggers.at(run.trigger_name).owed.count(run.scheduled_at);
        require(!job.is_modelled() || attempts <= owed, "a run is of a tick that has come, and has not run");
    }

    void note(const nf::event& event) {
        if (early_events_) {
            early_events_->push_back(event);
            return;
        }
        timers_.note(event);
        if (event.kind != nf::event_kind::ended || !expected_.contains(event.job)) {
            return;
        }
        expected_job& job = expected_.at(event.job);
        const nf::run_record& record = event.record;
        if (record.manual) {
            require(job.manual_owed-- > 0, "a manual run ends once");
        } else if (job.is_modelled()) {
            std::size_t& first_attempts = job.first_attempts[{record.trigger, record.scheduled_at}];
            first_attempts -= record.attempt > 0 && first_attempts > 0 ? 1U : 0U;
            require(job.triggers.at(record.trigger).settle(record.scheduled_at, record.last_scheduled_at, record.ticks),
                    "a tick ends once, and only if it has come");
            check_one_shot(job, record);
        }
    }

    void check_one_shot(const expected_job& job, const nf::run_record& record) {
        using fate = expected_one_shot::fate;
        const std::optional<expected_one_shot>& one_shot = job.triggers.at(record.trigger).one_shot;
        const fate expected = one_shot ? one_shot->fate_of(record.scheduled_at) : fate::open;
        if (record.outcome == nf::outcome::missed) {
            const bool has_other_cause = job.options.deadline || job.options.catch_up == nf::catch_up::all;
            require(expected != fate::not_missed || has_other_cause, "a one-shot under the grace is not missed");
        } else {
            require(expected != fate::missed, "a one-shot that is too old, or that passed while held back, is missed");
        }
    }

    void audit() {
        const char* broken_by_a_timer = timers_.audit();
        require(broken_by_a_timer == nullptr, broken_by_a_timer);
        for (const auto& [id, job] : expected_) {
            const nf::job_status status = jobs_.status(id).value();
            std::size_t owed = job.manual_owed;
            for (const auto& [name, trigger] : job.triggers) {
                owed += trigger.owed.size();
            }
            require(!job.is_modelled() || owed == status.running + status.waiting, "every tick is accounted for");
            require(std::cmp_less_equal(status.running, job.options.max_concurrent), "no more slots than the limit");
            require(!status.next_fire || *status.next_fire > clock_.now(), "after a poll, no tick is left overdue");
            const bool has_plain_line =
                job.options.when_busy == nf::when_busy::wait && job.options.catch_up != nf::catch_up::all;
            require(!has_plain_line || std::cmp_less_equal(status.waiting, job.options.max_waiting),
                    "max_waiting holds");
        }
    }

    chance dice_;
    nf::manual_clock clock_{nf::parse_instant("2027-03-01T12:00:00Z").value()};
    std::map<nf::job_id, expected_job> expected_;
    expected_timers timers_{clock_, dice_};
    std::optional<std::vector<nf::event>> early_events_;
    std::vector<open_run> open_runs_;
    std::vector<std::pair<milliseconds, instant>> steps_back_;
    bool has_stepped_back_ = false;
    std::string fault_;
    nf::scheduler<nf::manual_clock, Executor> jobs_{clock_, make_executor()};
};

}  // namespace

TEST_CASE("whatever happens, no tick is early, doubled or unaccounted for, and no limit is exceeded") {
    const char* chosen = std::getenv("NEXTFIRE_SEEDS");
    const unsigned long seeds = chosen ? std::stoul(chosen) : 500;
    for (unsigned seed = 1; seed <= seeds; ++seed) {
        CAPTURE(seed);
        const std::string broken_promise =
            seed % 2 == 0 ? world<nf::inline_executor>{seed}.play(300) : world<unreliable_executor>{seed}.play(300);
        CAPTURE(broken_promise);
        REQUIRE(broken_promise.empty());
    }
}

}  // namespace simulation
