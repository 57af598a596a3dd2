#include "daemon/execution.hpp"

#include <thread>
#include <utility>

#include "daemon/progress.hpp"
#include "daemon/step_lock.hpp"

namespace cli {
namespace {

/// One attempt's way along the steps. Whatever it is waiting for owns it. To drop it unfinished cancels the attempt,
/// and if nextfire is stopping, a store keeps the run for the next start.
class execution : public std::enable_shared_from_this<execution> {
public:
    execution(std::shared_ptr<const workflow> flow, nf::run fired, run_context context)
        : flow_{std::move(flow)}, run_{std::move(fired)}, context_{std::move(context)}, token_{run_.defer()} {
        run_.zone = flow_->zone;
        if (const std::optional<nf::timespan> timeout = flow_->saved.options.timeout) {
            deadline_ = clock::now() + std::chrono::milliseconds{*timeout};
        }
    }

    void start() {
        if (run_.resume_from.empty()) {
            progress_.position.data = step_data{nf::output(flow_->saved, run_)};
        } else if (!resume()) {
            return;
        }
        if (run_.attempt == 1 || save()) {
            proceed();
        }
    }

private:
    using clock = std::chrono::steady_clock;

    /// How long after a step's death by a signal nextfire may get its own, for the two to count as one.
    static constexpr std::chrono::seconds signal_spread{2};

    /// The list that the run is in, and its place there.
    [[nodiscard]] const std::vector<any_step>& steps() const {
        return progress_.handling ? flow_->on_failure : flow_->steps;
    }
    chain_position& position() { return progress_.handling ? progress_.handling->position : progress_.position; }

    /// The workflow's timeout does not bind `on_failure`, which may be running because of it.
    [[nodiscard]] std::optional<clock::time_point> deadline() const {
        return progress_.handling ? std::nullopt : deadline_;
    }

    /// "step 2 (timer)": the one under way.
    std::string step_name() {
        const std::size_t index = position().step;
        return compose(progress_.handling ? "on_failure step {} ({})" : "step {} ({})",
                       {index + 1, type_of(steps()[index])});
    }

    void log(std::string_view text) { context_.log.write(run_, step_name(), text); }

    bool resume() {
        try {
            progress_ = from_checkpoint(std::exchange(run_.resume_from, {}), *flow_);
        } catch (const nf::exception& mistake) {
            if (begin_handling({nf::outcome::failed, mistake.error().message()})) {
                keeps_checkpoints_ = false;  // They would take the place of the one that a mended workflow can use.
                proceed();
            }
            return false;
        }
        if (position().step > 0 && position().step < steps().size()) {
            log("the run goes on here");
        }
        return true;
    }

    /// Leaves a checkpoint. If that fails the attempt is over, since another process may have the run.
    bool save() {
        if (!keeps_checkpoints_) {
            return true;
        }
        const std::string text = to_checkpoint(progress_, *flow_, run_.attempt);
        if (text.size() > nf::max_json_size) {
            context_.log.write(flow_->name,
                               "the data between two steps is too large for a checkpoint, so a later "
                               "attempt would repeat the step that gave it");
            return true;
        }
        const nf::result<void> saved = run_.checkpoint(text);
        if (!saved && !token_.stop_requested()) {
            token_.fail("its progress cannot be saved: " + saved.error().message());
        }
        return saved.has_value();
    }

    void proceed() {
        while (position().step < steps().size()) {
            if (token_.stop_requested()) {
                return;
            }
            if (const auto* timer = std::get_if<nf::timer_step>(&steps()[position().step])) {
                wait(*timer);
                return;
            }
            if (!conclude(run_program())) {
                return;
            }
        }
        finish();
    }

    /// Acts on the end of the step that is under way. Returns whether there is more to do.
    bool conclude(step_result done) {
        if (done.ending.outcome == nf::outcome::succeeded) {
            position() = {.step = position().step + 1, .data = std::move(done.output), .first_attempt = run_.attempt};
            // The end of the run is as good as a checkpoint, unless a request to stop makes it start again.
            return (position().step == steps().size() && !token_.stop_requested()) || save();
        }
        run_.set_output(done.ending.last_words);
        if (done.ending.outcome == nf::outcome::cancelled) {
            return false;
        }
        if (done.ending.was_signalled && context_.shutdown.begins_within(signal_spread)) {
            log("it was ended together with nextfire: " + done.ending.error);
            wait_for_stop();
            return false;
        }
        done.ending.error = compose("{}: {}", {step_name(), done.ending.error});
        return fail(std::move(done.ending));
    }

    /// Returns whether there is more to do.
    bool fail(process_ending failure) {
        if (progress_.handling) {
            progress_.handling->failure.error += "; then " + failure.error;
            finish();
            return false;
        }
        if (run_.failures + 1 < flow_->saved.options.retry.max_attempts) {
            report(failure);
            return false;
        }
        return begin_handling(std::move(failure)) && save();
    }

    /// Makes `failure` the run's last. Returns whether the workflow has steps for that; if not, the run has ended.
    bool begin_handling(process_ending failure) {
        if (flow_->on_failure.empty()) {
            run_.no_retry();
            report(failure);
            return false;
        }
        step_data input{json{{"workflow", json_string(flow_->name)},
                             {"run_id", run_.id},
                             {"scheduled_at", nf::to_iso(run_.scheduled_at)},
                             {"attempt", run_.attempt},
                             {"outcome", to_string(failure.outcome)},
                             {"error", json_string(failure.error)},
                             {"output", json_string(failure.last_words)}}};
        progress_.handling = {std::move(failure), {.data = std::move(input), .first_attempt = run_.attempt}};
        return true;
    }

    void finish() {
        if (progress_.handling) {
            const process_ending failure = std::exchange(progress_.handling, std::nullopt)->failure;
            // So that a client's `retry` goes on at the step that failed.
            if (save()) {
                run_.no_retry();
                report(failure);
            }
            return;
        }
        const std::string output = progress_.position.data.text();
        run_.set_output(output);
        context_.on_output(*flow_, output);
        token_.succeed();
    }

    void report(const process_ending& failure) {
        run_.set_output(failure.last_words);
        failure.outcome == nf::outcome::timed_out ? token_.time_out(failure.error) : token_.fail(failure.error);
    }

    /// Only a run that the scheduler itself has cut short starts again, so the attempt lasts until then.
    void wait_for_stop() {
        entry_.idle_until(nf::instant::max());
        run_.on_stop([self = shared_from_this()] { self->token_ = {}; });
    }

    void wait(nf::timer_step timer) {
        if (!position().timer_start) {
            position().timer_start = context_.jobs.now();
            if (!save()) {
                return;
            }
        }
        const nf::instant start = *position().timer_start;
        const nf::instant end = start + timer.length();
        log(compose("waiting {} {}, until {}", {timer.duration, to_string(timer.unit), nf::to_iso(end)}));
        if (deadline() && *deadline() - clock::now() < end - context_.jobs.now()) {
            time_out_at(*deadline());
            return;
        }
        entry_.idle_until(end);
        nf::start_timer(
            context_.jobs, run_, timer,
            [self = shared_from_this()](const nf::timer_result& ended) { self->end_timer(ended); }, start);
    }

    void end_timer(const nf::timer_result& ended) {
        const bool is_stored = run_.id.value > 0;
        if (!ended.completed && is_stored && context_.shutdown.begins_within({})) {
            log("the shutdown interrupts the Timer");  // Whether the run goes on later is for the store to decide.
            return;
        }
        log(ended.output["message"].get<std::string>());
        if (ended.completed) {
            step_data output = position().data;  // A pause should not cost the next step its data.
            output.update(ended.output);
            go_on_after({.output = std::move(output)});
        }
    }

    void time_out_at(clock::time_point time) {
        const nf::timespan left = time - clock::now();
        entry_.idle_until(context_.jobs.now() + left);
        const nf::job_id timer = context_.jobs.delay(left, [self = shared_from_this()](bool completed) {
            if (completed) {
                self->go_on_after({{nf::outcome::timed_out, std::string{workflow_timeout_message}}});
            }
        });
        run_.on_stop([&jobs = context_.jobs, timer] { jobs.remove(timer); });
    }

    void go_on_after(step_result done) {
        if (conclude(std::move(done))) {
            proceed();
        }
    }

    step_result run_program() try {
        std::optional<step_lock> lock;
        if (context_.lock_file && !acquire(lock.emplace(*context_.lock_file, run_.id))) {
            return {{nf::outcome::cancelled}};
        }
        const process_observer observer{.log = [this](std::string_view line) { log(line); },
                                        .stop_requested = [this] { return token_.stop_requested(); },
                                        .deadline = deadline(),
                                        .held = lock ? std::optional{lock->number()} : std::nullopt};
        const any_step& program = steps()[position().step];
        if (const auto* python = std::get_if<python_step>(&program)) {
            return run_python_step(*python, position().data, observer);
        }
        return run_command_step(std::get<command_step>(program), position().data, variables(), observer);
    } catch (const std::exception& failure) {
        return {{nf::outcome::failed, failure.what()}};
    }

    /// False if the run is asked to stop first.
    bool acquire(const step_lock& lock) {
        if (lock.try_lock()) {
            return true;
        }
        log("waiting for its process from before the restart to end");
        while (!lock.try_lock()) {
            if (token_.stop_requested()) {
                return false;
            }
            std::this_thread::sleep_for(std::chrono::milliseconds{20});
        }
        return true;
    }

    [[nodiscard]] std::map<std::string, std::string> variables() const {
        std::map<std::string, std::string> all{{"NEXTFIRE_WORKFLOW", printable(flow_->name)},
                                               {"NEXTFIRE_RUN_ID", std::to_string(run_.id.value)},
                                               {"NEXTFIRE_SCHEDULED_AT", nf::to_iso(run_.scheduled_at)},
                                               {"NEXTFIRE_ATTEMPT", std::to_string(run_.attempt)}};
        if (progress_.handling) {
            all.emplace("NEXTFIRE_ERROR", printable(progress_.handling->failure.error));
        }
        return all;
    }

    std::shared_ptr<const workflow> flow_;
    nf::run run_;
    run_context context_;
    shutdown_state::entry entry_{context_.shutdown};
    nf::completion token_;
    std::optional<clock::time_point> deadline_;
    run_progress progress_;
    bool keeps_checkpoints_ = true;
};

}  // namespace

nf::job_options job_options_of(const workflow& flow) {
    nf::job_options options = flow.saved.options;
    options.timeout.reset();  // The scheduler's would stop `on_failure` too, so a run keeps to it by itself.
    return options;
}

void execute(std::shared_ptr<const workflow> flow, const nf::run& fired, const run_context& context) {
    std::make_shared<execution>(std::move(flow), fired, context)->start();
}

}  // namespace cli
