#pragma once

#include <libpq-fe.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <nextfire/store/sql_table.hpp>

// Parameters and rows in PostgreSQL's binary format, in which any bytes travel as they are, with no quoting.
namespace nextfire::detail::postgres {

/// The object ids of the built-in types in use, which never change.
namespace type {
inline constexpr Oid boolean = 16;
inline constexpr Oid bytea = 17;
inline constexpr Oid bigint = 20;
inline constexpr Oid integer = 23;
inline constexpr Oid text = 25;
inline constexpr Oid bytea_array = 1001;
inline constexpr Oid text_array = 1009;
inline constexpr Oid bigint_array = 1016;
}  // namespace type

constexpr Oid type_of(sql_type kind) {
    if (kind == sql_type::bytes) {
        return type::bytea;
    }
    return kind == sql_type::word ? type::text : type::bigint;
}

constexpr Oid array_of(Oid element) {
    if (element == type::bytea) {
        return type::bytea_array;
    }
    return element == type::text ? type::text_array : type::bigint_array;
}

template <std::size_t Size>
void append_big_endian(std::string& out, std::uint64_t value) {
    std::array<char, Size> bytes{};
    for (std::size_t index = Size; index-- > 0; value >>= 8U) {
        bytes[index] = static_cast<char>(value & 0xffU);
    }
    out.append(bytes.data(), Size);
}

inline std::int64_t read_big_endian(std::string_view bytes) {
    std::uint64_t value = 0;
    for (const char byte : bytes) {
        value = value << 8U | static_cast<unsigned char>(byte);
    }
    return static_cast<std::int64_t>(value);
}

/// An element of an array, or a field of COPY: its length, or -1 for NULL, and its bytes.
inline void append_field(std::string& out, const sql_value& value) {
    if (value.type == sql_type::null) {
        append_big_endian<4>(out, UINT32_MAX);
    } else if (value.type == sql_type::integer) {
        append_big_endian<4>(out, 8);
        append_big_endian<8>(out, static_cast<std::uint64_t>(value.integer));
    } else {
        append_big_endian<4>(out, value.text.size());
        out.append(value.text);
    }
}

/// Some consecutive rows of a table.
struct row_range {
    const sql_table* table;
    std::size_t first;
    std::size_t end;

    [[nodiscard]] std::size_t size() const { return end - first; }
};

/// All the rows, in parts that keep each statement well within its timeout and the server's limit on size.
inline std::vector<row_range> parts_of(const sql_table& rows, std::size_t most_rows) {
    constexpr std::size_t most_bytes = std::size_t{64} << 20U;
    std::vector<row_range> parts{{&rows, 0, 0}};
    for (std::size_t bytes = 0; parts.back().end < rows.size(); ++parts.back().end) {
        if (bytes > most_bytes || parts.back().size() == most_rows) {
            parts.push_back({&rows, parts.back().end, parts.back().end});
            bytes = 0;
        }
        for (std::size_t column = 0; column < rows.columns() && rows.bytes() > most_bytes; ++column) {
            bytes += rows.at(parts.back().end, column).text.size();
        }
    }
    return parts;
}

/// The arguments of one statement.
class parameters {
public:
    void add(const sql_value& value) {
        types_.push_back(type_of(value.type));
        is_null_.push_back(value.type == sql_type::null);
        std::string& bytes = bytes_.emplace_back(value.text);
        if (value.type == sql_type::integer) {
            append_big_endian<8>(bytes, static_cast<std::uint64_t>(value.integer));
        }
    }

    /// Adds an array for each column, for `unnest` to put together again. There is at least one row.
    void add_columns(const row_range& rows) {
        for (std::size_t column = 0; column < rows.table->columns(); ++column) {
            const Oid element = type_of(rows.table->at(rows.first, column).type);
            types_.push_back(array_of(element));
            is_null_.push_back(false);
            std::string& bytes = bytes_.emplace_back();
            // One dimension, that there may be NULLs, the elements' type, their count and the first index.
            for (const std::uint64_t field : std::array<std::uint64_t, 5>{1, 1, element, rows.size(), 1}) {
                append_big_endian<4>(bytes, field);
            }
            for (std::size_t row = rows.first; row < rows.end; ++row) {
                append_field(bytes, rows.table->at(row, column));
            }
        }
    }

    /// Starts the statement, and asks for its rows in binary. False if that fails.
    bool send(PGconn* connection, const std::string& statement) const {
        std::vector<const char*> values;
        std::vector<int> lengths;
        for (std::size_t index = 0; index < bytes_.size(); ++index) {
            values.push_back(is_null_[index] ? nullptr : bytes_[index].data());
            lengths.push_back(static_cast<int>(bytes_[index].size()));
        }
        constexpr int binary = 1;
        const std::vector<int> formats(bytes_.size(), binary);
        return PQsendQueryParams(connection, statement.c_str(), static_cast<int>(bytes_.size()), types_.data(),
                                 values.data(), lengths.data(), formats.data(), binary) == 1;
    }

private:
    std::vector<Oid> types_;
    std::vector<std::string> bytes_;
    std::vector<bool> is_null_;
};

using answer = std::unique_ptr<PGresult, void (*)(PGresult*)>;

/// Appends the rows of a binary answer. Its integers are bigints, booleans, or narrower ones that are not negative.
inline void append_rows(const PGresult* found, sql_table& rows) {
    const int columns = PQnfields(found);
    for (int row = 0, count = PQntuples(found); row < count; ++row) {
        for (int column = 0; column < columns; ++column) {
            const std::string_view bytes{PQgetvalue(found, row, column),
                                         static_cast<std::size_t>(PQgetlength(found, row, column))};
            const Oid kind = PQftype(found, column);
            const bool is_number = kind == type::bigint || kind == type::integer || kind == type::boolean;
            sql_value value = is_number ? sql_value{read_big_endian(bytes)} : sql_value{bytes};
            if (bytes.empty() && PQgetisnull(found, row, column) == 1) {
                value = {};
            }
            rows.add_value(value, static_cast<std::size_t>(columns));
        }
    }
}

}  // namespace nextfire::detail::postgres
