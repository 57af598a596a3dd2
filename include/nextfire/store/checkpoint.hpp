#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string_view>
#include <thread>

#include <nextfire/runtime/detail/attempt.hpp>
#include <nextfire/store/database.hpp>

namespace nextfire::detail {

/// One call of `run::checkpoint`, on its way to the store.
struct pending_checkpoint {
    std::weak_ptr<database> store;
    run_id id;
    std::int64_t member;
    int attempt;
    std::string_view text;
    std::chrono::milliseconds patience;  ///< How long it waits out an outage, so that a brief one fails no run.

    /// It waits no longer once the attempt is asked to stop.
    result<void> operator()(attempt_key key) const {
        const auto give_up_at = std::chrono::steady_clock::now() + patience;
        result<bool> is_saved = save();
        while (!is_saved && !store.expired() && !key.attempt->was_asked_to_stop(key) &&
               std::chrono::steady_clock::now() < give_up_at) {
            std::this_thread::sleep_for(std::chrono::milliseconds{100});
            is_saved = save();
        }
        if (!is_saved) {
            return is_saved.error();
        }
        if (!*is_saved) {
            return make_error("another member has taken the run over, so the checkpoint is not kept; end this attempt");
        }
        return {};
    }

    /// Only the member and the attempt that have the run can write it. The row changes as by `set_checkpoint`.
    [[nodiscard]] result<bool> save() const {
        const std::shared_ptr<database> open = store.lock();
        if (!open) {
            return make_error("the store has been closed, so the checkpoint is not kept");
        }
        return open->transact(transaction_kind::write, [this](transaction& writing, instant) {
            const sql_table saved = writing.query(R"sql(
                UPDATE nextfire_runs SET crashes = CASE WHEN checkpoint = $4 THEN crashes END, checkpoint = $4
                WHERE id = $1 AND member = $2 AND attempt = $3 RETURNING id)sql",
                                                  {id, member, attempt, text});
            return !saved.empty();
        });
    }
};

}  // namespace nextfire::detail
