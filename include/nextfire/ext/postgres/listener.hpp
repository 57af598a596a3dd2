#pragma once

#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string>
#include <utility>

#include <nextfire/ext/postgres/statements.hpp>

namespace nextfire::detail::postgres {

/// Hears what other backends commit: by LISTEN on a connection of its own or, behind a pooler, where LISTEN would be
/// left in another client's session, by saying four times a second that there may be news.
class listener {
public:
    listener(std::string url, std::int64_t own_sender) : url_{std::move(url)}, own_sender_{own_sender} {}

    /// See `store_backend::await_news`.
    unsigned await(const stop_flag& give_up) {
        constexpr std::chrono::milliseconds poll_period{250};
        if (handle_) {
            return read_notifications();
        }
        if (is_behind_pooler_ || !start_listening(give_up)) {
            give_up.sleep_for(poll_period);
        }
        return ~0U;
    }

private:
    bool start_listening(const stop_flag& give_up) {
        try {
            connection_handle made = connect(url_, true, &give_up);
            connection line{made.get(), std::chrono::seconds{5}, &give_up};
            const answer found = line.execute(compose("SELECT pg_backend_pid(), {}", {channel}));
            // A pooler gives each client a process number of its own making.
            is_behind_pooler_ = PQgetvalue(found.get(), 0, 0) != std::to_string(PQbackendPID(made.get()));
            if (!is_behind_pooler_) {
                line.execute(compose("LISTEN {}", {PQgetvalue(found.get(), 0, 1)}));
                handle_ = std::move(made);
            }
        } catch (const store_error&) {  // NOLINT(bugprone-empty-catch): the member's own transactions report it.
        }
        return handle_ != nullptr;
    }

    unsigned read_notifications() {
        await_socket(handle_.get(), false);
        if (PQconsumeInput(handle_.get()) != 1) {
            handle_.reset();
            return 0;
        }
        unsigned news = 0;
        while (const std::unique_ptr<PGnotify, void (*)(void*)> heard{PQnotifies(handle_.get()), PQfreemem}) {
            char* sender = nullptr;
            const auto bits = static_cast<unsigned>(std::strtoul(heard->extra, &sender, 10));
            news |= std::strtoll(sender, nullptr, 10) == own_sender_ ? 0U : bits;
        }
        return news;
    }

    std::string url_;
    std::int64_t own_sender_;
    connection_handle handle_{nullptr, PQfinish};
    bool is_behind_pooler_ = false;
};

}  // namespace nextfire::detail::postgres
