#include <algorithm>
#include <iomanip>
#include <iostream>
#include <tuple>
#include <vector>

#include "commands.hpp"
#include "common.hpp"
#include "stores.hpp"

namespace cli {
namespace {

struct named_record {
    std::string workflow;
    nf::run_record record;
};

/// The latest `count` records of the named jobs, oldest first.
std::vector<named_record> latest_records(const nf::store& store, const std::vector<std::string>& names, int count) {
    std::vector<named_record> records;
    for (const std::string& name : names) {
        for (nf::run_record& record : store.history(name).value()) {
            records.push_back({name, std::move(record)});
        }
    }
    std::ranges::sort(records, {}, [](const named_record& each) {
        return std::tie(each.record.scheduled_at, each.workflow, each.record.trigger);
    });
    records.erase(records.begin(), records.end() - std::min<std::ptrdiff_t>(count, std::ssize(records)));
    return records;
}

void print_records(const std::vector<named_record>& records) {
    for (const auto& [workflow, record] : records) {
        std::cout << std::left << std::setw(26) << nf::to_iso(record.scheduled_at) << std::setw(13)
                  << outcome_text(record) << std::right << std::setw(7) << duration_text(record) << "  "
                  << printable(compose("{} ({})", {workflow, cause_text(record)}))
                  << (record.attempt > 1 ? compose(", attempt {}", {record.attempt}) : "")
                  << (record.error.empty() ? "" : ": " + printable(record.error)) << '\n';
    }
}

json records_as_json(const std::vector<named_record>& records) {
    json list = json::array();
    for (const auto& [workflow, record] : records) {
        list.emplace_back(record)["workflow"] = workflow;
    }
    return list;
}

}  // namespace

int history_command(const history_arguments& arguments) {
    const nf::store store = open_store(arguments.store.value(), store_use::inspect);
    const auto names = arguments.name ? std::vector{*arguments.name} : store.job_names().value();
    const std::vector<named_record> records = latest_records(store, names, arguments.count);
    if (arguments.as_json) {
        std::cout << dump(records_as_json(records)) << '\n';
    } else if (records.empty()) {
        std::cerr << "nextfire: no run has ended yet\n";
    } else {
        print_records(records);
    }
    return 0;
}

}  // namespace cli
