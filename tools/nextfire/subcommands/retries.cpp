#include "subcommands/retries.hpp"

namespace cli {

pending_retries find_retries(const nf::client& ops, const std::string& name) {
    pending_retries retries;
    const nf::instant now = nf::now();
    const std::vector<nf::run_info> waiting =
        ops.runs({.job = name, .state = nf::run_state::waiting, .limit = 10'000}).value();
    for (const nf::run_info& run : waiting) {
        if (!run.job.empty() && !run.earlier_errors.empty() && run.ready_at > now) {
            retries.emplace(run.job, run);
        }
    }
    return retries;
}

std::string retry_text(const nf::run_info& run) {
    return printable(
        compose("{}: attempt {} is at {}, since attempt {} failed: {}",
                {run.job, run.attempt + 1, nf::to_iso(run.ready_at.value()), run.attempt, run.earlier_errors.back()}));
}

}  // namespace cli
