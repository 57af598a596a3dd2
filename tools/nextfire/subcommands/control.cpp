#include <iostream>

#include "display/wording.hpp"
#include "files/triggers.hpp"
#include "subcommands/stores.hpp"
#include "subcommands/subcommands.hpp"
#include "subcommands/time_range.hpp"
#include "subcommands/workflow_report.hpp"

namespace cli {
namespace {

/// The workflow that a subcommand is to change.
class controlled_workflow {
public:
    /// Throws if there is no such store or workflow.
    explicit controlled_workflow(const control_arguments& arguments)
        : store_{open_store(arguments.store.value(), store_use::control)},
          before_{stored_workflow(store_, arguments.name.value())},
          as_json_{arguments.as_json} {}

    [[nodiscard]] nf::client ops() const { return nf::client{store_}; }
    [[nodiscard]] const std::string& name() const { return before_.name; }

    /// As it was before the change.
    [[nodiscard]] const nf::job_info& before() const { return before_; }

    /// As it is now.
    [[nodiscard]] workflow_report report() const {
        return {ops().job(name()).value(), ops().health().value(), find_retries(ops(), name())};
    }

    /// Throws if the daemons do not have it. A run would wait unseen, and start whenever it came back to a file.
    void require_present() const {
        if (report().is_absent()) {
            fail("no daemon has {} in its file; put it back, and send the daemon SIGHUP", {quote{name()}});
        }
    }

    /// Prints what was done: `text` or, for --json, `facts` with the workflow as it is now.
    void tell(std::string_view text, json facts = json::object()) const {
        const workflow_report now = report();
        facts["workflow"] = now.as_json();
        std::cout << (as_json_ ? dump(facts) : printable(compose("{}: {}", {name(), text}))) << '\n';
        if (!now.job().has_member) {
            std::cerr << "nextfire: no daemon has this workflow now; the store keeps this for one that does\n";
        }
    }

private:
    nf::store store_;
    nf::job_info before_;
    bool as_json_;
};

}  // namespace

int pause_command(const control_arguments& arguments) {
    const controlled_workflow flow{arguments};
    flow.ops().pause(flow.name()).value();
    flow.tell("paused");
    return 0;
}

int resume_command(const control_arguments& arguments) {
    const controlled_workflow flow{arguments};
    flow.ops().resume(flow.name()).value();
    const nf::job_info resumed = flow.report().job();
    flow.tell("resumed; " + outlook_text(resumed.status, resumed.definition.triggers));
    return 0;
}

int trigger_command(const control_arguments& arguments) {
    const controlled_workflow flow{arguments};
    flow.require_present();
    const std::optional<nf::run_id> run = flow.ops().run_now(flow.name()).value();
    flow.tell(run ? compose("triggered as run {}", {run->value}) : "skipped, since it is busy with another run",
              {{"run", run.value_or(nf::run_id{})}});
    return run ? 0 : exit_failed;
}

int cancel_command(const control_arguments& arguments) {
    const controlled_workflow flow{arguments};
    flow.ops().cancel(flow.name()).value();
    const nf::job_status& had = flow.before().status;
    flow.tell(had.running + had.waiting == 0
                  ? "no run to cancel"
                  : compose("cancelling {} running and {} waiting", {had.running, had.waiting}),
              {{"running", had.running}, {"waiting", had.waiting}});
    return 0;
}

int backfill_command(const backfill_arguments& arguments) {
    const controlled_workflow flow{arguments.target};
    flow.require_present();
    const std::vector<nf::trigger>& triggers = flow.before().definition.triggers;
    const time_range range = read_time_range(arguments.range, zone_of_first(triggers, nf::zone::utc()));
    if (is_switched_off(triggers)) {
        fail("the triggers of {} are switched off, so it has no ticks; switch one on in the file",
             {quote{flow.name()}});
    }
    const std::size_t ticks = flow.ops().backfill(flow.name(), range.from.value(), range.to.value()).value();
    const std::string from = nf::to_iso(range.from.value(), range.zone);
    const std::string to = nf::to_iso(range.to.value(), range.zone);
    flow.tell(ticks == 0 ? compose("it has had no tick from {} to {}", {from, to})
                         : compose("backfilling {} {} from {} to {}", {ticks, ticks == 1 ? "tick" : "ticks", from, to}),
              {{"ticks", ticks}, {"from", from}, {"to", to}});
    return 0;
}

}  // namespace cli
