#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include <nextfire/store/database.hpp>

namespace nextfire::detail {

/// Only the member and the attempt that have the run can write it. `store` is null once the scheduler has gone.
inline result<void> save_checkpoint(const std::shared_ptr<database>& store, run_id id, std::int64_t member, int attempt,
                                    std::string_view text) {
    if (!store) {
        return make_error("the store has been closed, so the checkpoint is not kept");
    }
    return store->transact(transaction_kind::write, [&](transaction& writing, instant) {
        const sql_table saved = writing.query(
            "UPDATE nextfire_runs SET checkpoint = $4 WHERE id = $1 AND member = $2 AND attempt = $3 RETURNING id",
            {id, member, attempt, text});
        if (saved.empty()) {
            raise("another member has taken the run over, so the checkpoint is not kept; end this attempt");
        }
    });
}

}  // namespace nextfire::detail
