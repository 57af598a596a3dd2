#include <algorithm>
#include <functional>
#include <iomanip>
#include <iostream>
#include <set>
#include <tuple>
#include <vector>

#include "common.hpp"
#include "display/run_details.hpp"
#include "display/wording.hpp"
#include "subcommands/retries.hpp"
#include "subcommands/stores.hpp"
#include "subcommands/subcommands.hpp"
#include "subcommands/time_range.hpp"

namespace cli {
namespace {

struct named_record {
    nf::run_id id;
    std::string workflow;
    nf::run_record record;
};

named_record named_record_of(nf::run_info run) {
    return {run.id,
            std::move(run.job),
            {.scheduled_at = run.scheduled_at,
             .outcome = run.outcome.value(),
             .trigger = std::move(run.trigger),
             .manual = run.manual,
             .attempt = run.attempt,
             .started_at = run.started_at.value_or(run.scheduled_at),
             .duration = run.duration,
             .error = std::move(run.error),
             .last_scheduled_at = run.last_scheduled_at,
             .ticks = run.ticks,
             .backfill = run.backfill,
             .output = std::move(run.output),
             .earlier_errors = std::move(run.earlier_errors)}};
}

/// One for each query that must be made. With no words, that is one for any outcome.
std::set<std::optional<nf::outcome>> read_outcomes(const std::vector<std::string>& words) {
    std::set<std::optional<nf::outcome>> outcomes;
    for (const std::string& word : words) {
        outcomes.insert(choose<nf::outcome>("--outcome", word,
                                            {"succeeded", "failed", "timed_out", "cancelled", "skipped", "missed"}));
    }
    if (outcomes.empty()) {
        outcomes.insert(std::nullopt);
    }
    return outcomes;
}

/// Appends at least the newest `count` records that `query` finds, if there are so many. One-offs are no workflow's.
void add_newest_records(const nf::client& ops, nf::run_query query, int count, std::vector<named_record>& records) {
    const std::size_t wanted = records.size() + static_cast<std::size_t>(count);
    query.limit = std::min(count, 10'000);
    for (bool has_more = true; has_more && records.size() < wanted; query.limit = std::max(query.limit, 1000)) {
        std::vector<nf::run_info> page = ops.runs(query).value();
        has_more = std::ssize(page) == query.limit;
        for (nf::run_info& run : page) {
            query.before = run.id;
            if (!run.job.empty()) {
                records.push_back(named_record_of(std::move(run)));
            }
        }
    }
}

/// Keeps the newest `count`, and puts them in the order of their scheduled times.
void keep_newest_records(std::vector<named_record>& records, int count) {
    std::ranges::sort(records, std::greater{}, &named_record::id);
    records.resize(std::min(records.size(), static_cast<std::size_t>(count)));
    std::ranges::sort(records, {}, [](const named_record& each) {
        return std::tie(each.record.scheduled_at, each.workflow, each.record.trigger, each.id);
    });
}

void print_record(const named_record& run, const nf::zone& where) {
    const nf::run_record& record = run.record;
    const int time_width = where == nf::zone::utc() ? 26 : 31;
    std::cout << std::left << std::setw(time_width) << nf::to_iso(record.scheduled_at, where) << std::setw(13)
              << outcome_text(record) << std::right << std::setw(7) << duration_text(record) << "  "
              << printable(compose("{} ({})", {run.workflow, cause_text(record)}))
              << (record.attempt > 1 ? compose(", attempt {}", {record.attempt}) : "");
}

/// Indented, so that no line of a run's own can pass for a record.
void print_details(const nf::run_record& record) {
    for (const run_detail& detail : details_of(record)) {
        std::cout << "  " << detail.title << ":\n";
        for (const std::string& line : detail.lines) {
            std::cout << "    " << line << '\n';
        }
    }
}

void print_records(const std::vector<named_record>& records, const nf::zone& where, bool with_details) {
    for (const named_record& run : records) {
        print_record(run, where);
        std::cout << (with_details || run.record.error.empty() ? "" : ": " + printable(run.record.error)) << '\n';
        if (with_details) {
            print_details(run.record);
        }
    }
}

/// Record by record, since a long list would take many times its size as one `json`.
void print_records_as_json(const std::vector<named_record>& records) {
    std::cout << '[';
    for (const named_record& run : records) {
        json item = run.record;
        item["id"] = run.id;
        item["workflow"] = json_string(run.workflow);
        std::cout << (&run == records.data() ? "" : ",") << dump(item);
    }
    std::cout << "]\n";
}

}  // namespace

int history_command(const history_arguments& arguments) {
    const auto outcomes = read_outcomes(arguments.outcomes);
    const time_range range = read_time_range(arguments.range, nf::zone::utc());
    const nf::store store = open_store(arguments.store.value(), store_use::inspect);
    nf::run_query query{.job = arguments.name ? stored_workflow(store, *arguments.name).name : "",
                        .state = nf::run_state::ended,
                        .from = range.from,
                        .to = range.to};
    std::vector<named_record> records;
    for (const std::optional<nf::outcome>& outcome : outcomes) {
        query.outcome = outcome;
        add_newest_records(nf::client{store}, query, arguments.count, records);
    }
    keep_newest_records(records, arguments.count);

    if (arguments.as_json) {
        print_records_as_json(records);
    } else if (records.empty()) {
        const bool is_filtered = query.outcome || range.from || range.to;
        std::cerr << (is_filtered ? "nextfire: no run that is kept matches\n" : "nextfire: no run has ended yet\n");
    } else {
        print_records(records, range.zone, arguments.with_output);
    }
    for (const auto& [name, run] : find_retries(nf::client{store}, query.job)) {
        std::cerr << "nextfire: " << retry_text(run) << '\n';
    }
    return 0;
}

}  // namespace cli
