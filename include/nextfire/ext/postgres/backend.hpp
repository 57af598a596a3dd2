#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nextfire/ext/postgres/listener.hpp>
#include <nextfire/ext/postgres/url.hpp>
#include <nextfire/store/process.hpp>
#include <nextfire/store/turnstile.hpp>

namespace nextfire::detail::postgres {

/// A PostgreSQL database, with a few connections that are made when they are needed and kept for the next transaction.
class backend final : public store_backend {
public:
    backend(std::string_view url, bool is_read_only, std::chrono::milliseconds lease)
        : url_{checked_url(url)},
          is_read_only_{is_read_only},
          patience_{
              std::clamp<std::chrono::milliseconds>(lease / 3, std::chrono::seconds{5}, std::chrono::seconds{10})} {}

    [[nodiscard]] bool is_shared() const override { return true; }

    std::unique_ptr<sql_transaction> begin(const transaction_options& options) override {
        if (is_read_only_ && options.kind != transaction_kind::read) {
            fail("the store was opened only to be read; use connect() to change it");
        }
        turnstile::turn turn = options.is_urgent ? nullptr : callers_.enter(patience_, options.give_up);
        // That an idle connection has broken shows only on use, and then the others most likely have too.
        if (std::optional<session> idle = take_idle()) {
            auto reused = std::make_unique<transaction>(*this, *std::move(idle), options);
            if (reused->try_to_begin(turn)) {
                return reused;
            }
            const std::scoped_lock lock{mutex_};
            idle_.clear();
        }
        auto made = std::make_unique<transaction>(*this, open_session(options.give_up), options);
        made->begin(turn);
        return made;
    }

    unsigned await_news(const stop_flag& give_up) override { return listener_.await(give_up); }

    /// The server's own timeout ends a transaction that is idle, but not one that stopped halfway through a message.
    /// Only a role that may signal the other's sessions can end that.
    void end_transactions_of(std::int64_t member, const stop_flag& give_up) override {
        try {
            begin({.kind = transaction_kind::read, .give_up = &give_up})
                ->query(R"sql(
                SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity, nextfire_members AS frozen
                WHERE frozen.id = $1 AND application_name = $2 AND xact_start < lease_until
                  AND lease_until < now())sql",
                        {member, sql_word{name_of(member)}});
        } catch (const store_error&) {  // NOLINT(bugprone-empty-catch): the timeout is left to do it.
        }
    }

private:
    struct session {
        connection_handle handle;
        std::string synchronous_commit;  ///< The server's own setting, unless that is "off".
    };

    class transaction final : public statements {
    public:
        transaction(backend& owner, session used, const transaction_options& options)
            : statements{{used.handle.get(), owner.patience_for(options) + std::chrono::seconds{1}, options.give_up},
                         owner.sender_},
              owner_{&owner},
              session_{std::move(used)},
              options_{options} {}

        transaction(const transaction&) = delete;
        transaction& operator=(const transaction&) = delete;

        ~transaction() override {
            if (roll_back()) {
                const std::scoped_lock lock{owner_->mutex_};
                owner_->idle_.push_back(std::move(session_));
            }
        }

        /// It keeps `turn` if it succeeds.
        void begin(turnstile::turn& turn) {
            line().execute(owner_->opening(options_, session_));
            turn_ = std::move(turn);
        }

        /// False if the connection turns out to have broken.
        bool try_to_begin(turnstile::turn& turn) {
            try {
                begin(turn);
            } catch (const store_error&) {
                if (line().is_sound() || line().has_timed_out()) {
                    throw;
                }
            }
            return line().is_sound();
        }

        void commit(unsigned news) override {
            // The server answers the COMMIT of a failed transaction with a rollback, and no error.
            if (PQtransactionStatus(session_.handle.get()) != PQTRANS_INTRANS) {
                fail("the transaction has failed, so it cannot be committed");
            }
            line().execute(notification(news) + "COMMIT");
        }

    private:
        /// Gives whether the connection can be used again.
        bool roll_back() {
            try {
                if (line().is_sound() && PQtransactionStatus(session_.handle.get()) != PQTRANS_IDLE) {
                    line().execute("ROLLBACK");
                }
            } catch (const store_error&) {
                return false;
            }
            return line().is_sound();
        }

        backend* owner_;
        session session_;
        transaction_options options_;
        turnstile::turn turn_;
    };

    static std::string name_of(std::int64_t member) { return compose("nextfire {}", {member}); }

    [[nodiscard]] std::chrono::milliseconds patience_for(const transaction_options& options) const {
        return options.kind == transaction_kind::schema ? std::chrono::minutes{5} : patience_;
    }

    /// Begins a transaction, and overrides for its length whatever the server, the database or the role has set that
    /// the store depends on. A queue's statistics are always far out, so the planner is kept to the indexes.
    [[nodiscard]] std::string opening(const transaction_options& options, const session& used) const {
        const bool only_reads = options.kind == transaction_kind::read;
        const std::int64_t timeout = patience_for(options).count();
        std::string script = compose(
            R"sql(
            BEGIN ISOLATION LEVEL READ COMMITTED{};
            SET LOCAL statement_timeout = {}; SET LOCAL idle_in_transaction_session_timeout = {};
            SET LOCAL jit = off; SET LOCAL max_parallel_workers_per_gather = 0;
            SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off;
            SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off;)sql",
            {only_reads ? " READ ONLY" : "", timeout, timeout});
        if (!only_reads) {
            append(script, "SET LOCAL enable_sort = off; SET LOCAL synchronous_commit = {};",
                   {used.synchronous_commit});
        }
        if (options.member != 0) {
            append(script, "SET LOCAL application_name = '{}';", {name_of(options.member)});
        }
        if (options.kind == transaction_kind::schema) {
            constexpr std::int64_t schema_lock = 0x6e65787466697265;  // "nextfire"
            append(script, "SET LOCAL lock_timeout = {}; SELECT pg_advisory_xact_lock({});",
                   {timeout / 5, schema_lock});
        }
        return script;
    }

    std::optional<session> take_idle() {
        const std::scoped_lock lock{mutex_};
        if (idle_.empty()) {
            return std::nullopt;
        }
        session taken = std::move(idle_.back());
        idle_.pop_back();
        return taken;
    }

    session open_session(const stop_flag* give_up) const {
        connection_handle handle = connect(url_, !is_read_only_, give_up);
        const answer setting = connection{handle.get(), patience_, give_up}.execute("SHOW synchronous_commit");
        const std::string_view level = PQgetvalue(setting.get(), 0, 0);
        return {std::move(handle), std::string{level == "off" ? "on" : level}};
    }

    std::string url_;
    bool is_read_only_;
    std::chrono::milliseconds patience_;  // How long either end waits for the other.
    std::int64_t sender_ = random_bits(62);
    listener listener_{url_, sender_};
    turnstile callers_{8};
    std::mutex mutex_;
    std::vector<session> idle_;
};

}  // namespace nextfire::detail::postgres
