// Every call that takes an id, on every kind of id, at every moment of its life.

#include <utility>

#include "fixture.hpp"

namespace any_call {
namespace {

struct call {
    const char* name;
    void (*make)(nf::basic_scheduler& jobs, nf::job_id id);
};

void look(nf::basic_scheduler& jobs, nf::job_id id) {
    const bool exists = jobs.status(id).has_value();
    CHECK((exists || jobs.triggers(id).empty()));
    CHECK((exists || jobs.history(id).empty()));
    CHECK(jobs.statuses().size() <= 2);
    CHECK(jobs.upcoming(3).size() == 3);
}

std::vector<call> all_calls() {
    using jobs_type = nf::basic_scheduler;
    return {
        {"look", look},
        {"remove", [](jobs_type& jobs, nf::job_id id) { jobs.remove(id); }},
        {"pause", [](jobs_type& jobs, nf::job_id id) { jobs.pause(id); }},
        {"resume", [](jobs_type& jobs, nf::job_id id) { jobs.resume(id); }},
        {"switch off", [](jobs_type& jobs, nf::job_id id) { jobs.enable(id, "", false); }},
        {"switch on", [](jobs_type& jobs, nf::job_id id) { jobs.enable(id, "", true); }},
        {"run_now", [](jobs_type& jobs, nf::job_id id) { jobs.run_now(id); }},
        {"cancel", [](jobs_type& jobs, nf::job_id id) { jobs.cancel(id); }},
        {"wait", [](jobs_type& jobs, nf::job_id id) { jobs.wait(id); }},
        {"set_payload", [](jobs_type& jobs, nf::job_id id) { jobs.set_payload(id, std::string(100, 'x')); }},
        {"reschedule", [](jobs_type& jobs, nf::job_id id) { jobs.reschedule(id, "@hourly"); }},
        {"reschedule to now", [](jobs_type& jobs, nf::job_id id) { jobs.reschedule(id, nf::once(jobs.now())); }},
        {"reschedule to never", [](jobs_type& jobs, nf::job_id id) { jobs.reschedule(id, "0 0 30 2 *"); }},
        {"reschedule a trigger", [](jobs_type& jobs, nf::job_id id) { jobs.reschedule(id, "", "@every 40m"); }},
        {"update to no trigger", [](jobs_type& jobs, nf::job_id id) { jobs.update(id, {}, {}); }},
        {"update to a new trigger",
         [](jobs_type& jobs, nf::job_id id) { jobs.update(id, {{.name = "a", .when = "@hourly"}}, {}); }},
        {"update to two triggers and new options",
         [](jobs_type& jobs, nf::job_id id) {
             const nf::job_options options{.max_concurrent = 2, .timeout = 1s, .retry = {.max_attempts = 2}};
             jobs.update(id, {{.when = "@every 50m"}, {.name = "b", .when = "@hourly"}}, options);
         }},
    };
}

enum class id_kind { recurring, one_shot, manual, timer, delay, stale, of_no_job };
enum class moment { before_its_time, overdue, inside_its_callback, inside_an_event, after_its_run };

/// Makes two calls on one id, beside a job that has nothing to do with them.
class trial {
public:
    trial(call first, call second, moment when) : first_{first}, second_{second}, when_{when} {}

    void play(id_kind kind) {
        {
            const nf::manual_clock clock{at("2027-03-01T12:00:00Z")};
            nf::scheduler<nf::manual_clock, nf::inline_executor> jobs{clock, {}};
            jobs_ = &jobs;
            const nf::job_id bystander = jobs.add("*/30 * * * *", [] {});
            jobs.on_event([this](const nf::event& event) {
                if (event.job == id_ && event.kind == nf::event_kind::ended) {
                    reach(moment::inside_an_event);
                }
            });
            id_ = make(kind);
            live(clock, kind);

            jobs.remove(id_);
            CHECK_FALSE(jobs.status(id_));
            CHECK(captured_.use_count() == 1);
            CHECK(jobs.status(bystander)->counts == nf::counts{.succeeded = 4});
        }
        CHECK(delay_endings_ == (kind == id_kind::delay ? 1 : 0));
    }

private:
    nf::job_id make(id_kind kind) {
        const auto work = [this, kept = captured_] { reach(moment::inside_its_callback); };
        switch (kind) {
            case id_kind::recurring:
                return jobs_->add("1 * * * *", work, {.name = "job"});
            case id_kind::one_shot:
                return jobs_->add(nf::once(jobs_->now() + 1min), work);
            case id_kind::manual:
                return jobs_->add(nf::manual, work);
            case id_kind::timer:
                return jobs_->after(1min, work);
            case id_kind::delay:
                return jobs_->delay(1min, [this, work](bool /*completed*/) {
                    ++delay_endings_;
                    work();
                });
            case id_kind::stale: {
                const nf::job_id removed = jobs_->after(1min, work);
                jobs_->remove(removed);
                return removed;
            }
            case id_kind::of_no_job:
                break;
        }
        return {};
    }

    void live(const nf::manual_clock& clock, id_kind kind) {
        reach(moment::before_its_time);
        clock.advance(1min);
        reach(moment::overdue);
        jobs_->poll();
        if (kind == id_kind::manual) {
            jobs_->run_now(id_);
        }
        reach(moment::after_its_run);
        jobs_->run_until(clock.now() + 2h);
    }

    void reach(moment now) {
        if (now == when_ && !std::exchange(has_called_, true)) {
            first_.make(*jobs_, id_);
            second_.make(*jobs_, id_);
        }
    }

    call first_;
    call second_;
    moment when_;
    nf::basic_scheduler* jobs_ = nullptr;
    nf::job_id id_;
    std::shared_ptr<int> captured_ = std::make_shared<int>();
    int delay_endings_ = 0;
    bool has_called_ = false;
};

}  // namespace

TEST_CASE("no two calls on any kind of id, at any moment, crash, leak the job or harm another") {
    const id_kind kind = GENERATE(id_kind::recurring, id_kind::one_shot, id_kind::manual, id_kind::timer,
                                  id_kind::delay, id_kind::stale, id_kind::of_no_job);
    const moment when = GENERATE(moment::before_its_time, moment::overdue, moment::inside_its_callback,
                                 moment::inside_an_event, moment::after_its_run);
    const std::vector<call> calls = all_calls();

    for (const call& first : calls) {
        for (const call& second : calls) {
            CAPTURE(kind, when, first.name, second.name);
            trial{first, second, when}.play(kind);
        }
    }
}

}  // namespace any_call
