#include "execution.hpp"

namespace cli {
namespace {

/// One run's way along the chain. Whatever it is waiting for owns it; to drop it unfinished cancels the run.
class execution : public std::enable_shared_from_this<execution> {
public:
    execution(std::shared_ptr<const workflow> flow, nf::run fired, run_context context)
        : flow_{std::move(flow)}, run_{std::move(fired)}, context_{std::move(context)}, token_{run_.defer()} {
        run_.zone = flow_->zone;
        data_ = nf::output(flow_->saved, run_);
    }

    void proceed() {
        while (done_ < flow_->steps.size()) {
            if (token_.stop_requested()) {
                return;
            }
            const any_step& next = flow_->steps[done_++];
            if (const auto* timer = std::get_if<nf::timer_step>(&next)) {
                wait(*timer);
                return;
            }
            nf::result<json> output = run_program(next);
            if (!output) {
                give_up(output.error());
                return;
            }
            data_ = *std::move(output);
        }
        context_.on_output(*flow_, data_);
        token_.succeed();
    }

private:
    /// `text`, about the step that is under way.
    [[nodiscard]] std::string about_step(std::string_view text) const {
        return compose("step {} ({}): {}", {done_, type_of(flow_->steps[done_ - 1]), text});
    }

    void log(std::string_view text) const { context_.log.write(flow_->name, about_step(text)); }

    void wait(nf::timer_step timer) {
        log(compose("waiting {} {}", {timer.duration, nf::detail::name_of(timer.unit)}));
        nf::start_timer(context_.jobs, run_, timer, [self = shared_from_this()](const nf::timer_result& ended) {
            self->log(ended.output["message"].get<std::string>());
            if (ended.completed) {
                self->data_.update(ended.output);  // A pause should not cost the next step its data.
                self->proceed();
            }
        });
    }

    nf::result<json> run_program(const any_step& program) {
        const process_observer observer{.log = [this](std::string_view line) { log(line); },
                                        .stop_requested = [this] { return token_.stop_requested(); }};
        if (const auto* python = std::get_if<python_step>(&program)) {
            return run_python(*python, data_, observer);
        }
        return run_command(std::get<command_step>(program), data_, observer);
    }

    void give_up(const nf::error& cause) {
        if (!token_.stop_requested()) {
            token_.fail(about_step(cause.message()));
        }
    }

    std::shared_ptr<const workflow> flow_;
    nf::run run_;
    run_context context_;
    nf::completion token_;
    json data_;
    std::size_t done_ = 0;  ///< How many steps have been started.
};

}  // namespace

void execute(std::shared_ptr<const workflow> flow, const nf::run& fired, const run_context& context) {
    std::make_shared<execution>(std::move(flow), fired, context)->proceed();
}

}  // namespace cli
