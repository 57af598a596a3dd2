#pragma once

#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nextfire/core/instant.hpp>
#include <nextfire/runtime/run_id.hpp>

namespace nextfire {

/// What a value in a store's tables is.
enum class sql_type : std::uint8_t {
    null,     ///< In place of an integer.
    integer,  ///< 64 bits. Times are milliseconds since 1970.
    bytes,    ///< Any bytes, NUL included: whatever comes from users.
    word,     ///< Plain text of the library's own, such as "failed".
};

/// Marks text as an `sql_type::word`.
struct sql_word {
    std::string_view text;  ///< In ASCII.
};

/// One value of a statement or a row. It points into the text that it was made from.
struct sql_value {
    sql_type type = sql_type::null;  ///< Says which of the others holds the value.
    std::int64_t integer = 0;        ///< 0 unless it is one.
    std::string_view text{};         ///< Of bytes or a word.

    /// NULL.
    sql_value() = default;

    /// From whatever a store keeps. An empty optional is NULL.
    sql_value(std::integral auto number) : type{sql_type::integer}, integer{static_cast<std::int64_t>(number)} {}
    sql_value(run_id id) : sql_value{id.value} {}
    sql_value(std::chrono::milliseconds span) : sql_value{span.count()} {}
    sql_value(instant time) : sql_value{time.time_since_epoch()} {}
    sql_value(std::string_view bytes) : type{sql_type::bytes}, text{bytes} {}
    sql_value(const std::string& bytes) : sql_value{std::string_view{bytes}} {}
    sql_value(sql_word word) : type{sql_type::word}, text{word.text} {}
    template <class Value>
    sql_value(const std::optional<Value>& value) : sql_value{value ? sql_value{*value} : sql_value{}} {}

    /// The integer as a time.
    [[nodiscard]] instant time() const { return instant{std::chrono::milliseconds{integer}}; }

    /// The integer, or the time, unless it is NULL.
    [[nodiscard]] std::optional<std::int64_t> integer_or_none() const {
        return type == sql_type::null ? std::nullopt : std::optional{integer};
    }
    [[nodiscard]] std::optional<instant> time_or_none() const {
        return type == sql_type::null ? std::nullopt : std::optional{time()};
    }
};

/// The values for `$1`, `$2` and so on.
using sql_values = std::initializer_list<sql_value>;

/// Rows of values, which it owns: what a query gives, or what a statement is run for.
class sql_table {
public:
    /// One row, valid until the table is changed.
    class row {
    public:
        row(const sql_table& table, std::size_t index) : table_{&table}, index_{index} {}

        /// The value in `column`, counted from 0.
        sql_value operator[](std::size_t column) const { return table_->at(index_, column); }

        /// So that it can serve as the table's iterator.
        const row& operator*() const { return *this; }
        row& operator++() {
            ++index_;
            return *this;
        }
        friend bool operator==(const row&, const row&) = default;

    private:
        const sql_table* table_;
        std::size_t index_;
    };

    /// Appends a row, as wide as the others. Each column keeps to one type, apart from NULL.
    void add(sql_values values) {
        columns_ = values.size();
        for (const sql_value& value : values) {
            push(value);
        }
    }

    /// Appends one value, to a table whose rows have `columns` of them.
    void add_value(const sql_value& value, std::size_t columns) {
        columns_ = columns;
        push(value);
    }

    /// The value in a row and a column, both counted from 0.
    [[nodiscard]] sql_value at(std::size_t index, std::size_t column) const {
        const cell& kept = cells_[index * columns_ + column];
        sql_value value;
        value.type = kept.type;
        if (kept.type == sql_type::integer) {
            value.integer = kept.integer_or_offset;
        } else {
            value.text = {texts_.data() + kept.integer_or_offset, kept.size};
        }
        return value;
    }

    /// Its shape, and its rows.
    [[nodiscard]] std::size_t size() const { return columns_ == 0 ? 0 : cells_.size() / columns_; }
    [[nodiscard]] std::size_t columns() const { return columns_; }
    [[nodiscard]] std::size_t bytes() const { return texts_.size(); }
    [[nodiscard]] bool empty() const { return cells_.empty(); }
    row operator[](std::size_t index) const { return {*this, index}; }
    [[nodiscard]] row begin() const { return {*this, 0}; }
    [[nodiscard]] row end() const { return {*this, size()}; }

private:
    struct cell {
        std::int64_t integer_or_offset;
        std::uint32_t size;
        sql_type type;
    };

    void push(const sql_value& value) {
        const auto offset = static_cast<std::int64_t>(texts_.size());
        const auto size = static_cast<std::uint32_t>(value.text.size());
        cells_.push_back({value.type == sql_type::integer ? value.integer : offset, size, value.type});
        if (size > 0) {
            texts_.append(value.text);
        }
    }

    std::size_t columns_ = 0;
    std::vector<cell> cells_;
    std::string texts_;
};

}  // namespace nextfire
