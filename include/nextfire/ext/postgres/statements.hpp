#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <nextfire/ext/postgres/connection.hpp>
#include <nextfire/ext/postgres/dialect.hpp>

namespace nextfire::detail::postgres {

/// Each store has a channel of its own, although several share a database.
inline constexpr const char* channel = "'nextfire_' || 'nextfire_store'::regclass::oid";

/// Runs a store's statements in a transaction that someone else has begun, and will end. Each call is one statement,
/// however many rows it is about. It keeps nothing in the session, so it works behind a pooler.
class statements : public sql_transaction {
public:
    /// `sender` marks its news, so that its own backend can pass over them.
    statements(const connection& line, std::int64_t sender) : connection_{line}, sender_{sender} {}

    sql_table query(std::string_view statement, sql_values values) override {
        parameters given;
        for (const sql_value& value : values) {
            given.add(value);
        }
        sql_table rows;
        append_rows(connection_.run(dialect.expand(statement), given).get(), rows);
        return rows;
    }

    sql_table query_each(std::string_view select, const sql_table& given) override {
        // The OFFSET keeps the planner from making a join of it, in an order of its own choosing.
        const std::string statement =
            compose("SELECT found.* FROM {}, LATERAL (SELECT * FROM ({}) AS own OFFSET 0) AS found",
                    {unnest(given), for_given(dialect, select)});
        sql_table rows;
        for (const row_range& part : parts_of(given, most_rows)) {
            append_rows(run(statement, part).get(), rows);
        }
        return rows;
    }

    void change_each(std::string_view statement, const sql_table& given) override {
        if (given.size() == 1) {
            run_once(statement, given);
            return;
        }
        for (const row_range& part : parts_of(given, most_rows)) {
            run(joined(statement, given), part);
        }
    }

    std::vector<bool> try_each(std::string_view statement, const sql_table& given) override {
        if (given.size() == 1) {
            return {std::string_view{PQcmdTuples(run_once(statement, given).get())} != "0"};
        }
        std::vector<bool> has_changed(given.size());
        for (const row_range& part : parts_of(given, most_rows)) {
            sql_table places;
            append_rows(run(joined(statement, given) + " RETURNING given.place", part).get(), places);
            for (const sql_table::row& row : places) {
                has_changed.at(part.first + static_cast<std::size_t>(row[0].integer) - 1) = true;
            }
        }
        return has_changed;
    }

    void insert(std::string_view target, const sql_table& rows) override {
        if (rows.size() == 1) {
            run_once(compose("INSERT INTO {} VALUES ({})", {target, numbered("$", rows)}), rows);
            return;
        }
        // No timeout ends a COPY whose sender has frozen, so it is kept for where it is much the faster.
        constexpr std::size_t least_copied = 200;
        for (const row_range& part : parts_of(rows, 10 * most_rows)) {
            if (part.size() >= least_copied) {
                connection_.copy(target, part);
            } else {
                run(compose("INSERT INTO {} SELECT * FROM unnest({})", {target, numbered("$", rows)}), part);
            }
        }
    }

    void execute(std::string_view script) override { connection_.execute(dialect.expand(script)); }

    std::vector<std::int64_t> new_ids(std::size_t count) override {
        std::vector<std::int64_t> ids;
        ids.reserve(count);
        for (const sql_table::row& row : query("SELECT nextval('nextfire_ids') FROM generate_series(1, $1)", {count})) {
            ids.push_back(row[0].integer);
        }
        return ids;
    }

    std::int64_t schema_version() override {
        const sql_table found = query(R"sql(
            SELECT count(*), count(*) FILTER (WHERE attname = 'schema_version' AND atttypid = 'bigint'::regtype)
            FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
            WHERE relname = 'nextfire_store' AND pg_table_is_visible(pg_class.oid))sql",
                                      {});
        if (found[0][0].integer == 0) {
            return 0;
        }
        if (found[0][1].integer == 0) {
            fail(
                "the table nextfire_store was not written by nextfire, and is left as it is; use another database, or "
                "another schema through search_path");
        }
        return query("SELECT coalesce(max(schema_version), -1) FROM nextfire_store", {})[0][0].integer;
    }

    /// It only leaves the news, to be sent when the transaction's owner commits.
    void commit(unsigned news) override {
        if (news != 0) {
            connection_.execute(notification(news));
        }
    }

protected:
    [[nodiscard]] connection& line() { return connection_; }

    [[nodiscard]] std::string notification(unsigned news) const {
        return news == 0 ? std::string{} : compose("SELECT pg_notify({}, '{} {}');", {channel, news, sender_});
    }

private:
    static constexpr std::size_t most_rows = 5000;

    /// "$1, $2", or the like.
    static std::string numbered(std::string_view prefix, const sql_table& rows) {
        std::string list;
        for (std::size_t column = 1; column <= rows.columns(); ++column) {
            append(list, column == 1 ? "{}{}" : ", {}{}", {prefix, column});
        }
        return list;
    }

    static std::string unnest(const sql_table& given) {
        return compose("unnest({}) WITH ORDINALITY AS given ({}, place)", {numbered("$", given), numbered("c", given)});
    }

    static std::string for_given(const sql_dialect& spelling, std::string_view statement) {
        return sql_dialect::rename_parameters(spelling.expand(statement), "given.c");
    }

    /// A change of one row, as a join with all that are given.
    static std::string joined(std::string_view statement, const sql_table& given) {
        sql_dialect spelling = dialect;
        spelling.from_given = "FROM @";
        spelling.using_given = "USING @";
        std::string text = for_given(spelling, statement);
        // The conditions always hold. They make the planner expect one row, so that it looks each up by the index even
        // when its statistics say that the table is empty, as a queue's often do.
        const std::string source =
            compose("(SELECT * FROM {} WHERE place * 0 = 0 AND place - place = 0) AS given", {unnest(given)});
        return text.replace(text.find('@'), 1, source);
    }

    answer run(const std::string& statement, const row_range& rows) {
        parameters given;
        given.add_columns(rows);
        return connection_.run(statement, given);
    }

    answer run_once(std::string_view statement, const sql_table& only_row) {
        parameters given;
        for (std::size_t column = 0; column < only_row.columns(); ++column) {
            given.add(only_row.at(0, column));
        }
        return connection_.run(dialect.expand(statement), given);
    }

    connection connection_;
    std::int64_t sender_;
};

}  // namespace nextfire::detail::postgres
