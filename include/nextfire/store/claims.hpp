#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <nextfire/store/planner.hpp>

namespace nextfire::detail {

/// A run that a member has claimed, with what it needs to make the attempt.
struct claim {
    run_row row;  ///< Its `tick.attempts` counts this attempt.
    /// Of its job. Null for a one-off, which has its `rules`.
    std::shared_ptr<const job_options> options{};
    std::string job_payload{};
};

/// Names a claim: the run's id, and the attempt.
using claim_id = std::pair<run_id, int>;

/// Which runs a member takes.
struct claim_scope {
    bool takes_one_offs = true;  ///< And backfill. If not, only ticks and manual runs from no later than `until`.
    instant until = never;
    std::optional<std::set<std::int64_t>> only_jobs{};
};

/// Makes runs a member's own. Only the member and the attempt that claimed a run can end it.
class claimer {
public:
    /// No tick is claimed before `now`, although a member whose clock is ahead of this one's has planned it.
    claimer(transaction& store, const abilities& own, instant now) : store_{&store}, own_{&own}, now_{now} {}

    /// Up to `most` of the runs that are ready, in the order they should start.
    std::vector<claim> claim_ready(std::size_t most, const claim_scope& scope) {
        if (scope.only_jobs) {
            claim_of_jobs(most, scope);
        } else if (own_->handlers.size() == 1) {
            claim_in_lane(own_->handlers.front(), most, scope);
        } else {
            claim_in_lanes(most, scope);
        }
        return take_claims();
    }

    /// The run that started last before its process died, if this member can run any such.
    std::vector<claim> claim_suspect() {
        claim_rows("WHERE state = 'suspect' AND " + is_run_listed("$2") + " ORDER BY ready_at DESC, id LIMIT $1",
                   {1, own_->member, now_});
        return take_claims();
    }

private:
    // `$2` is the member and `$3` the time. With a scope, `$4` is its `until`, and `$5` how many.

    static std::string is_in_scope(const claim_scope& scope) {
        return std::string{" AND member IS NULL AND (kind <> 'tick' OR ready_at <= $3)"} +
               (scope.takes_one_offs ? "" : " AND kind IN ('tick', 'manual') AND ready_at <= $4");
    }

    static std::string in_lane_order(const claim_scope& scope) {
        return "{index: nextfire_runs_ready} WHERE state = 'ready' AND " + is_in_lane("nextfire_runs.job_name") +
               is_in_scope(scope) + " ORDER BY priority DESC, ready_at, id LIMIT $5";
    }

    /// Claims those that `rest`, which follows the table's name, finds and that no other member is claiming.
    void claim_rows(std::string_view rest, sql_values values) {
        // The lock on its own row keeps the member from being taken for dead before these claims can be seen.
        const std::string update = compose(R"sql(
            UPDATE nextfire_runs SET state = 'ready', member = $2, attempt = attempt + 1, started_at = $3
            WHERE {rows: FROM nextfire_runs {} {skip_locked}}
              AND EXISTS (SELECT 1 FROM nextfire_members WHERE id = $2 {share_or_skip})
            RETURNING {})sql",
                                           {rest, run_columns});
        const sql_table rows = store_->query(update, values);
        claims_.reserve(claims_.size() + rows.size());
        for (const sql_table::row& row : rows) {
            claims_.push_back({read_run(row)});
        }
    }

    void claim_in_lane(std::string_view handler, std::size_t most, const claim_scope& scope) {
        claim_rows(in_lane_order(scope), {handler, own_->member, now_, scope.until, most});
    }

    void claim_in_lanes(std::size_t most, const claim_scope& scope) {
        const std::string select = "SELECT priority, ready_at, id, handler FROM nextfire_runs " + in_lane_order(scope);
        const sql_table heads = store_->query_each(select, own_->with(now_, scope.until, most));
        claim_best(heads, most,
                   [&](const sql_value& handler, std::size_t count) { claim_in_lane(handler.text, count, scope); });
    }

    void claim_of_jobs(std::size_t most, const claim_scope& scope) {
        const std::string rest = "{index: nextfire_runs_of_job} WHERE job = $1 AND state = $6" + is_in_scope(scope) +
                                 " AND " + is_run_listed("$2") + " ORDER BY scheduled_at, id LIMIT $5";
        const sql_word ready = word_for(queue_state::ready);
        sql_table jobs;
        for (const std::int64_t job : *scope.only_jobs) {
            jobs.add({job, own_->member, now_, scope.until, most, ready});
        }
        const sql_table heads =
            store_->query_each("SELECT priority, ready_at, id, job FROM nextfire_runs " + rest, jobs);
        claim_best(heads, most, [&](const sql_value& job, std::size_t count) {
            claim_rows(rest, {job, own_->member, now_, scope.until, count, ready});
        });
    }

    /// `heads` are the first runs of some queues, read with no lock: each one's place in the start order, and its
    /// queue. It calls `claim_from(queue, count)` for each queue's share of the best `most`.
    template <class Claim>
    void claim_best(const sql_table& heads, std::size_t most, Claim claim_from) {
        struct queue {
            sql_value name;
            std::size_t share = 0;
            bool has_more = false;
        };
        std::map<start_order, sql_value> in_order;
        for (const sql_table::row& row : heads) {
            in_order.emplace(start_order{static_cast<int>(row[0].integer), row[1].time(), row[2].integer}, row[3]);
        }
        std::map<std::pair<std::int64_t, std::string_view>, queue> queues;
        std::size_t place = 0;
        for (const auto& [order, name] : in_order) {
            queue& own = queues.try_emplace({name.integer, name.text}, queue{name}).first->second;
            own.has_more = place++ >= most;
            own.share += own.has_more ? 0U : 1U;
        }
        for (const auto& [key, each] : queues) {
            if (each.share > 0) {
                claim_from(each.name, each.share);
            }
        }
        // Another member may have been claiming the best ones.
        for (const auto& [key, each] : queues) {
            if (each.has_more && claims_.size() < most) {
                claim_from(each.name, most - claims_.size());
            }
        }
    }

    std::vector<claim> take_claims() {
        const auto starts_sooner = [](const claim& a, const claim& b) { return a.row.order() < b.row.order(); };
        if (!std::is_sorted(claims_.begin(), claims_.end(), starts_sooner)) {
            std::sort(claims_.begin(), claims_.end(), starts_sooner);
        }
        add_jobs(claims_);
        return std::exchange(claims_, {});
    }

    void add_jobs(std::vector<claim>& claims) {
        std::set<std::int64_t> ids;
        for (const claim& each : claims) {
            if (each.row.job) {
                ids.insert(*each.row.job);
            }
        }
        const sql_table jobs =
            store_->query_each("SELECT id, options, payload FROM nextfire_jobs WHERE id = $1", column_of(ids));
        std::map<std::int64_t, sql_table::row> by_id;
        for (const sql_table::row& row : jobs) {
            by_id.emplace(row[0].integer, row);
        }
        std::map<std::string_view, std::shared_ptr<const job_options>> by_text;
        for (claim& each : claims) {
            if (const auto found = each.row.job ? by_id.find(*each.row.job) : by_id.end(); found != by_id.end()) {
                const std::string_view text = found->second[1].text;
                auto& options = by_text[text];
                if (!options) {
                    options = std::make_shared<job_options>(
                        capture([text] { return decode<job_options>(text); }).value_or({}));
                }
                each.options = options;
                each.job_payload = found->second[2].text;
            }
        }
    }

    transaction* store_;
    const abilities* own_;
    instant now_;
    std::vector<claim> claims_;
};

}  // namespace nextfire::detail
