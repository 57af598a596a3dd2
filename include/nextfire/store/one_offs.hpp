#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <nextfire/store/change_set.hpp>
#include <nextfire/store/client_types.hpp>

namespace nextfire::detail {

inline one_off_rules rules_of(const enqueue_options& options) {
    return {options.retry, options.timeout, options.deadline, options.keep};
}

inline result<void> check_one_off(const one_off& given) {
    const enqueue_options& options = given.options;
    const one_off_rules rules = rules_of(options);
    if (options.keep.count() < 0) {
        return make_error("keep in ms is {}; write a span that is not negative, or leave it out for 7 days",
                          {options.keep.count()});
    }
    if (options.at && (*options.at < first_instant || *options.at > last_instant)) {
        return make_error("the one-off's time is outside the years 1970 to 9999; leave `at` out to run it at once");
    }
    for (const result<void>& checked :
         {check_call(given.call), check_name("key", options.key), check_name("group", options.group),
          rules == one_off_rules{} ? result<void>{} : check_options(rules.as_options())}) {
        if (!checked) {
            return checked;
        }
    }
    return {};
}

/// Adds one-offs that have passed `check_one_off`.
class one_off_writer {
public:
    one_off_writer(transaction& store, instant now) : store_{&store}, now_{now} {}

    /// Gives their ids, in order. One whose key is taken gets the id of the run that has it.
    std::vector<run_id> write(std::span<const one_off> given) {
        constexpr std::size_t most_at_once = 50'000;
        std::vector<run_id> ids;
        ids.reserve(given.size());
        for (std::size_t first = 0; first < given.size(); first += most_at_once) {
            write_some(given.subspan(first, (std::min)(most_at_once, given.size() - first)), ids);
        }
        return ids;
    }

private:
    void write_some(std::span<const one_off> given, std::vector<run_id>& ids) {
        const std::size_t first = ids.size();
        store_->expect_ids(given.size());
        change_set changes{*store_, {.now = now_}};
        std::map<std::string_view, run_row> keyed;  // In order of key, so that two writers cannot deadlock.
        for (const one_off& each : given) {
            const run_row run = row_for(each);
            ids.push_back(run.tick.id);
            if (each.options.key.empty()) {
                changes.put(run);
            } else {
                keyed.try_emplace(each.options.key, run);
                changes.announce(run);
            }
        }
        changes.write();
        const std::map<std::string, run_id> holders = write_keyed(std::move(keyed));
        for (std::size_t index = 0; index < given.size() && !holders.empty(); ++index) {
            if (const std::string& key = given[index].options.key; !key.empty()) {
                ids[first + index] = holders.at(key);
            }
        }
    }

    /// With a time of its own it is left to a member to say when that has come, by the clock that the member goes by.
    run_row row_for(const one_off& given) {
        const enqueue_options& options = given.options;
        const instant at = options.at.value_or(now_);
        run_row run{.tick = {.at = at, .kind = tick_kind::one_off, .id = {store_->new_id()}},
                    .state = queue_state::scheduled,
                    .ready_at = at,
                    .priority = options.priority,
                    .handler = given.call.handler,
                    .group = options.group,
                    .key = options.key,
                    .rules = rules_of(options),
                    .payload = given.call.payload};
        if (!options.at) {
            run.make_ready();
        }
        return run;
    }

    /// Gives the run that has each key. One that ends just after it was in the way has its successor written again.
    std::map<std::string, run_id> write_keyed(std::map<std::string_view, run_row> runs) {
        std::map<std::string, run_id> holders;
        while (!runs.empty()) {
            sql_table rows;
            sql_table keys;
            for (const auto& [key, run] : runs) {
                add_run(rows, run);
                keys.add({key});
            }
            store_->change_each(insert_unless_keyed(), rows);
            for (const sql_table::row& row :
                 store_->query_each("SELECT key, id FROM nextfire_runs WHERE key = $1 AND key <> ''", keys)) {
                // A caller's snapshot may also show an older run of that key, which has ended.
                run_id& holder = holders[std::string{row[0].text}];
                holder = (std::max)(holder, run_id{row[1].integer});
                runs.erase(row[0].text);
            }
        }
        return holders;
    }

    static std::string insert_unless_keyed() {
        return compose(
            "INSERT INTO nextfire_runs ({}) SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, "
            "$15, $16, $17, $18, $19 {from_given} WHERE true ON CONFLICT (key) WHERE key <> '' DO NOTHING",
            {run_columns});
    }

    transaction* store_;
    instant now_;
};

}  // namespace nextfire::detail
