#pragma once

#if defined(_WIN32)
#include <winsock2.h>
#else
#include <poll.h>
#endif
#include <libpq-fe.h>

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <nextfire/ext/postgres/connect.hpp>
#include <nextfire/ext/postgres/values.hpp>

namespace nextfire::detail::postgres {

/// Waits for a slice of time, or until the connection can be read or, if `is_sending`, written.
inline void await_socket(const PGconn* handle, bool is_sending) {
    pollfd watched{};
    watched.fd = static_cast<decltype(watched.fd)>(PQsocket(handle));
    watched.events = static_cast<short>(POLLIN | (is_sending ? POLLOUT : 0));
#if defined(_WIN32)
    WSAPoll(&watched, 1, static_cast<int>(wait_slice.count()));
#else
    poll(&watched, 1, static_cast<int>(wait_slice.count()));
#endif
}

/// Sends statements over a connection that someone else owns, and never waits for an answer past a deadline.
/// Every failure is thrown as `store_error`.
class connection {
public:
    /// With no `patience`, it waits for as long as it takes.
    connection(PGconn* handle, std::optional<std::chrono::milliseconds> patience, const stop_flag* give_up)
        : handle_{handle}, patience_{patience}, give_up_{give_up} {}

    /// Runs one statement. Its rows are in binary.
    answer run(const std::string& statement, const parameters& given) {
        return last_answer(given.send(handle_, statement));
    }

    /// Runs statements that take no parameter. The rows of the last are in text.
    answer execute(const std::string& script) { return last_answer(PQsendQuery(handle_, script.c_str()) == 1); }

    /// Adds rows with COPY, a piece at a time, so that the server works on one while the next is made.
    void copy(std::string_view target, const row_range& rows) {
        constexpr std::size_t piece_size = std::size_t{64} << 10U;
        execute(compose("COPY {} FROM STDIN (FORMAT binary)", {target}));
        std::string piece{"PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0", 19};  // The signature, no flags and no extension.
        for (std::size_t row = rows.first; row < rows.end; ++row) {
            append_big_endian<2>(piece, rows.table->columns());
            for (std::size_t column = 0; column < rows.table->columns(); ++column) {
                append_field(piece, rows.table->at(row, column));
            }
            if (piece.size() >= piece_size || row + 1 == rows.end) {
                require(PQputCopyData(handle_, piece.data(), static_cast<int>(piece.size())) == 1 &&
                        PQflush(handle_) >= 0);
                piece.clear();
            }
        }
        last_answer(PQputCopyEnd(handle_, nullptr) == 1);
    }

    /// Whether the connection can serve another transaction, once this one has been ended.
    [[nodiscard]] bool is_sound() const { return !is_spoilt_ && PQstatus(handle_) == CONNECTION_OK; }

    [[nodiscard]] bool has_timed_out() const { return has_timed_out_; }

private:
    using clock = std::chrono::steady_clock;

    void require(bool holds) {
        if (!holds) {
            is_spoilt_ = true;
            fail(PQerrorMessage(handle_));
        }
    }

    answer last_answer(bool is_sent) {
        require(is_sent);
        const clock::time_point began = clock::now();
        answer last{nullptr, PQclear};
        answer failure{nullptr, PQclear};
        for (answer next = next_answer(began); next; next = next_answer(began)) {
            const ExecStatusType status = PQresultStatus(next.get());
            if (status == PGRES_COPY_IN) {
                return next;
            }
            const bool is_good = status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK;
            (is_good || failure ? last : failure) = std::move(next);
        }
        if (failure) {
            throw_error(failure.get());
        }
        return last;
    }

    answer next_answer(clock::time_point began) {
        for (int unsent = PQflush(handle_); unsent != 0 || PQisBusy(handle_) == 1; unsent = PQflush(handle_)) {
            require(unsent >= 0);
            if ((patience_ && clock::now() - began > *patience_) || (give_up_ != nullptr && give_up_->is_raised())) {
                is_spoilt_ = has_timed_out_ = true;
                fail("the server has not answered in time");
            }
            await_socket(handle_, unsent == 1);
            require(PQconsumeInput(handle_) == 1);
        }
        return {PQgetResult(handle_), PQclear};
    }

    [[noreturn]] void throw_error(const PGresult* failure) {
        const char* code = PQresultErrorField(failure, PG_DIAG_SQLSTATE);
        const std::string_view state = code ? code : "";
        is_spoilt_ = is_spoilt_ || state == "25006";  // Read-only: after a failover, a new one may reach the primary.
        // The primary message leaves out the row's values, which may hold a payload.
        const char* primary = PQresultErrorField(failure, PG_DIAG_MESSAGE_PRIMARY);
        const bool is_conflict = state == "40001" || state == "40P01" || state == "23505";
        fail(primary ? primary : PQresultErrorMessage(failure), is_conflict);
    }

    PGconn* handle_;
    std::optional<std::chrono::milliseconds> patience_;
    const stop_flag* give_up_;
    bool is_spoilt_ = false;
    bool has_timed_out_ = false;
};

}  // namespace nextfire::detail::postgres
