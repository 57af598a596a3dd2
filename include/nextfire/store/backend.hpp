#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nextfire/core/error.hpp>
#include <nextfire/store/sql_table.hpp>

// What a database must do to be a store. It only runs statements: all the SQL, and every decision, is shared.
namespace nextfire {

/// What a backend throws when the database fails.
class store_error : public exception {
public:
    /// It `is_conflict` if only another transaction was in the way, so that trying again at once may work.
    explicit store_error(std::string message, bool is_conflict = false)
        : exception{nextfire::error{std::move(message)}}, is_conflict_{is_conflict} {}

    /// See the constructor.
    [[nodiscard]] bool is_conflict() const noexcept { return is_conflict_; }

private:
    bool is_conflict_;
};

/// Tells a backend, from another thread, to give up waiting.
class stop_flag {
public:
    /// It is never lowered.
    void raise() {
        const std::scoped_lock lock{mutex_};
        is_raised_ = true;
        raised_.notify_all();
    }

    /// Whether `raise` has been called.
    [[nodiscard]] bool is_raised() const { return !sleep_for({}); }

    /// Sleeps for `span`. False if the flag is raised first.
    bool sleep_for(std::chrono::milliseconds span) const {
        std::unique_lock lock{mutex_};
        return !is_raised_ && (span.count() <= 0 || !raised_.wait_for(lock, span, [this] { return is_raised_; }));
    }

private:
    mutable std::mutex mutex_;
    mutable std::condition_variable raised_;
    bool is_raised_ = false;
};

/// What a transaction is for.
enum class transaction_kind : std::uint8_t {
    read,    ///< Only reads.
    write,   ///< Anything but the next.
    schema,  ///< Creates or migrates the tables. It excludes others of its kind, and may take long.
};

/// How to begin a transaction.
struct transaction_options {
    transaction_kind kind = transaction_kind::write;  ///< What it is for.
    std::int64_t member = 0;                          ///< The member whose it is, if any.
    const stop_flag* give_up = nullptr;               ///< Once this is raised, every call fails within a moment.
    bool is_urgent =
        false;  ///< It must not queue behind callers' transactions for a connection, if that can be helped.
};

/// A transaction at the level READ COMMITTED or stricter, which is rolled back unless committed. It is used by one
/// thread at a time. Every call has a deadline, and throws `store_error` if it fails.
///
/// Statements have the parameters `$1`, `$2` and so on, and the `{words}` that `sql_dialect` lists.
class sql_transaction {
public:
    virtual ~sql_transaction() = default;

    /// Runs one statement, and gives its rows.
    virtual sql_table query(std::string_view statement, sql_values values) = 0;

    /// Runs a SELECT with the values of each row of `given`, in order, and gives all their rows.
    virtual sql_table query_each(std::string_view select, const sql_table& given) = 0;

    /// Runs an INSERT, UPDATE or DELETE with the values of each row of `given`. No two change the same row.
    virtual void change_each(std::string_view statement, const sql_table& given) = 0;

    /// The same for an UPDATE or DELETE, and gives for each row of `given` whether it changed any.
    virtual std::vector<bool> try_each(std::string_view statement, const sql_table& given) = 0;

    /// Adds `rows` to `target`, which is a table's name and then its columns in brackets.
    virtual void insert(std::string_view target, const sql_table& rows) = 0;

    /// Runs statements that take no parameter.
    virtual void execute(std::string_view script) = 0;

    /// Gives `count` rising numbers above 0, which no committed transaction has been given or ever will be.
    virtual std::vector<std::int64_t> new_ids(std::size_t count) = 0;

    /// The version of the tables; 0 if there are none. It throws if they are not a store's.
    virtual std::int64_t schema_version() = 0;

    /// Makes the transaction durable. Unless `news` is 0, other backends' `await_news` then gives it.
    virtual void commit(unsigned news) = 0;
};

/// A database. Any thread may use it at any time.
class store_backend {
public:
    virtual ~store_backend() = default;

    /// Whether several schedulers may use it at once, under leases and by the database's clock.
    [[nodiscard]] virtual bool is_shared() const = 0;

    /// True if it knows that no scheduler has the database open, which it may know long before a lease runs out.
    [[nodiscard]] virtual bool is_deserted() const { return false; }

    /// Begins a transaction, on a new connection if the last has broken. Throws `store_error`.
    virtual std::unique_ptr<sql_transaction> begin(const transaction_options& options) = 0;

    /// Waits until another backend may have committed, or `give_up` is raised. Gives the bits of its `news` or, if
    /// those are not known, all bits; or 0 for nothing. One thread calls it at a time, and it never throws.
    virtual unsigned await_news(const stop_flag& give_up) = 0;

    /// Ends any transaction that a member, whose lease has run out, has left open. It does so if it can.
    virtual void end_transactions_of(std::int64_t member, const stop_flag& give_up) = 0;
};

}  // namespace nextfire
