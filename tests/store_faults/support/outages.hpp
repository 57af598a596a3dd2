#pragma once

#include <csignal>
#include <sstream>
#include <string>
#include <vector>

#include "store/support/scratch.hpp"

// Ways for a database to fail. Each lasts as long as its object, and none knows more of the tables than their prefix.
namespace store_support {

inline std::vector<std::string> words_of(const std::string& text) {
    std::vector<std::string> words;
    std::istringstream stream{text};
    for (std::string word; stream >> word;) {
        words.push_back(word);
    }
    return words;
}

inline std::vector<std::string> tables_of(const scratch_database& database) {
    if (database.is_sqlite()) {
        return words_of(database.sql(
            "SELECT group_concat(name, ' ') FROM sqlite_master WHERE type = 'table' AND name LIKE 'nextfire%'"));
    }
    return words_of(
        database.sql("SELECT string_agg(tablename, ' ') FROM pg_tables "
                     "WHERE schemaname = current_schema() AND tablename LIKE 'nextfire%'"));
}

/// Another session holds every table of a PostgreSQL store.
class locked_tables {
public:
    explicit locked_tables(const scratch_database& database) : session_{database.address()} {
        std::string list;
        for (const std::string& table : tables_of(database)) {
            list += (list.empty() ? "" : ", ") + table;
        }
        // A member may take the tables in another order. This session then gives way, and tries again.
        session_("BEGIN; SET LOCAL lock_timeout = '100ms'");
        session_("DO $$ BEGIN LOOP BEGIN LOCK " + list +
                 "; EXIT; EXCEPTION WHEN lock_not_available OR deadlock_detected THEN NULL; END; END LOOP; END $$");
    }

private:
    postgres_client session_;
};

/// Another connection holds the write lock of a SQLite store.
class locked_file {
public:
    explicit locked_file(const scratch_database& database) : connection_{database.address()} {
        connection_("BEGIN EXCLUSIVE");
    }

private:
    sqlite_client connection_;
};

/// A SQLite store rejects every write.
class read_only_tables {
public:
    explicit read_only_tables(const scratch_database& database) : connection_{database.address()} {
        for (const std::string& table : tables_of(database)) {
            for (const char* verb : {"INSERT", "UPDATE", "DELETE"}) {
                reject(verb, table);
            }
        }
    }

    read_only_tables(const read_only_tables&) = delete;
    read_only_tables& operator=(const read_only_tables&) = delete;
    ~read_only_tables() { connection_(undo_); }

private:
    void reject(const std::string& verb, const std::string& table) {
        const std::string trigger = "TRIGGER reject_" + verb + "_" + table;
        connection_("CREATE " + trigger + " BEFORE " + verb + " ON " + table +
                    " BEGIN SELECT raise(ABORT, 'out of order'); END");
        undo_ += "DROP " + trigger + ";";
    }

    sqlite_client connection_;
    std::string undo_;
};

/// The server is down.
class stopped_server {
public:
    explicit stopped_server(const scratch_postgres& server) : server_{&server} { server.stop("fast"); }
    stopped_server(const stopped_server&) = delete;
    stopped_server& operator=(const stopped_server&) = delete;
    ~stopped_server() { server_->start(); }

private:
    const scratch_postgres* server_;
};

/// The server's sockets stay open, and nothing answers.
class frozen_server {
public:
    explicit frozen_server(const scratch_postgres& server) {
        const postgres_client session{server.url()};
        // The postmaster first, so that it starts no session that the list lacks.
        freeze(words_of(read_file(server.folder() + "/data/postmaster.pid")).at(0));
        for (const std::string& id : words_of(session("SELECT string_agg(pid::text, ' ') FROM pg_stat_activity"))) {
            freeze(id);
        }
    }

    frozen_server(const frozen_server&) = delete;
    frozen_server& operator=(const frozen_server&) = delete;

    ~frozen_server() {
        for (const pid_t id : frozen_) {
            kill(id, SIGCONT);
        }
    }

private:
    void freeze(const std::string& id) {
        frozen_.push_back(std::stoi(id));
        kill(frozen_.back(), SIGSTOP);
    }

    std::vector<pid_t> frozen_;
};

/// Every commit waits for a synchronous standby that does not exist.
class absent_standby {
public:
    explicit absent_standby(const scratch_postgres& server) : session_{server.url()} { name_standby("absent"); }
    absent_standby(const absent_standby&) = delete;
    absent_standby& operator=(const absent_standby&) = delete;
    ~absent_standby() { name_standby(""); }

private:
    void name_standby(const std::string& name) const {
        session_("ALTER SYSTEM SET synchronous_standby_names = '" + name + "'");
        session_("SELECT pg_reload_conf()");
    }

    postgres_client session_;
};

}  // namespace store_support
