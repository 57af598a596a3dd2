// Clients that act on the same run at the same time.

#include <future>
#include <thread>

#include "support/service.hpp"

namespace {

/// A job whose ticks have all failed.
struct failed_ticks {
    static constexpr std::size_t count = 40;
    service app;

    explicit failed_ticks(const scratch_database& database) : app{database} {
        app.ops.create(hourly("failing", {.name = "sync", .history = 100})).value();
        app.run_to(1h * int{count});
        REQUIRE(app.runs.size() == count);
    }

    /// Calls `meddle` again and again while another thread retries the run.
    template <class Meddle>
    void retry_while(nf::run_id id, Meddle meddle) const {
        auto retried = std::async(std::launch::async, [&] { return app.ops.retry(id); });
        while (retried.wait_for(0s) != std::future_status::ready) {
            meddle();
        }
        retried.get().value();
    }
};

}  // namespace

TEST_CASE("a run can be read at every moment of its retry") {
    FOR_EACH_STORE(database);
    const failed_ticks job{database};
    const nf::client ops = connect_to(database);
    int times_lost = 0;

    for (const nf::run& run : job.app.runs) {
        job.retry_while(run.id, [&] {
            times_lost += ops.run(run.id) ? 0 : 1;
            times_lost += ops.runs({.from = run.scheduled_at, .to = run.scheduled_at}).value().empty() ? 1 : 0;
        });
    }

    CHECK(times_lost == 0);
}

TEST_CASE("a tick that is cancelled as it is retried counts once") {
    FOR_EACH_STORE(database);
    const failed_ticks job{database};
    const nf::client ops = connect_to(database);

    for (const nf::run& run : job.app.runs) {
        std::string answer;
        job.retry_while(run.id, [&] {
            answer = refusal(ops.cancel(run.id));
            std::this_thread::yield();
        });
        CHECK_THAT(answer, !says("no run"));
        static_cast<void>(ops.cancel(run.id));
    }

    const nf::job_status status = ops.job("sync").value().status;
    CHECK(status.counts.total() == failed_ticks::count);
    CHECK(status.running + status.waiting == 0);
}
