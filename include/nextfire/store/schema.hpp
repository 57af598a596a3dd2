#pragma once

#include <cstdint>
#include <string_view>

#include <nextfire/core/error.hpp>

// The tables. docs/stores.md says what each holds. A change to them, or to the order of the fields that are encoded in
// them, needs a new version and a migration. A field that is added with `at_end` does not.
namespace nextfire::detail {

inline constexpr std::int64_t schema_version = 2;

/// Throws unless this release can use, or migrate, a store whose schema has `version`.
inline void require_known_schema(std::int64_t version, std::string_view store) {
    if (version > schema_version) {
        raise("{} has schema version {}, and this release knows only up to version {}; upgrade nextfire",
              {store, version, schema_version});
    }
    if (version < 1) {
        raise("{} has schema version {}, which no release wrote; restore it from a backup", {store, version});
    }
}

/// Throws unless the tables can be used as they are. `version` is 0 if there are none.
inline void require_current_schema(std::int64_t version) {
    if (version == 0) {
        raise("the database has no nextfire store; check its path or name, and for PostgreSQL the search_path");
    }
    require_known_schema(version, "the store");
    if (version != schema_version) {
        raise(
            "the store has schema version {}, and has yet to be migrated; stop its schedulers of nextfire 0.1, and "
            "start one of this release, which migrates it",
            {version});
    }
}

// A claim changes no indexed column, so that it costs no index entry: a claimed run stays 'ready', with a `member`.
inline constexpr std::string_view create_tables = R"sql(
CREATE TABLE nextfire_store (
    id {key},
    schema_version bigint NOT NULL,
    departures bigint NOT NULL,
    clock bigint,
    last_id bigint NOT NULL
);
INSERT INTO nextfire_store VALUES (1, 2, 0, NULL, 0);

CREATE TABLE nextfire_jobs (
    id {key},
    due bigint,
    priority bigint NOT NULL,
    paused bigint NOT NULL,
    revision bigint NOT NULL,
    code_version bigint,
    added_by bigint,
    name {bytes} NOT NULL,
    handler {bytes} NOT NULL,
    progress {bytes} NOT NULL,
    options {bytes} NOT NULL,
    triggers {bytes} NOT NULL,
    payload {bytes} NOT NULL
);
CREATE UNIQUE INDEX nextfire_jobs_by_name ON nextfire_jobs (name);
CREATE INDEX nextfire_jobs_due ON nextfire_jobs (handler, due, priority DESC) WHERE due IS NOT NULL;

CREATE TABLE nextfire_runs (
    id {key},
    scheduled_at bigint NOT NULL,
    ready_at bigint NOT NULL,
    priority bigint NOT NULL,
    attempt bigint NOT NULL,
    job bigint,
    member bigint,
    started_at bigint,
    stop bigint,
    crashes bigint,
    state text NOT NULL,
    kind text NOT NULL,
    job_name {bytes} NOT NULL,
    handler {bytes} NOT NULL,
    group_name {bytes} NOT NULL,
    key {bytes} NOT NULL,
    details {bytes} NOT NULL,
    checkpoint {bytes} NOT NULL,
    payload {bytes} NOT NULL
);
CREATE INDEX nextfire_runs_ready ON nextfire_runs (handler, priority DESC, ready_at, id) WHERE state = 'ready';
CREATE INDEX nextfire_runs_scheduled ON nextfire_runs (ready_at) WHERE state = 'scheduled';
CREATE INDEX nextfire_runs_suspect ON nextfire_runs (ready_at DESC, id) WHERE state = 'suspect';
CREATE INDEX nextfire_runs_of_job ON nextfire_runs (job, state, scheduled_at, id) WHERE job IS NOT NULL;
CREATE INDEX nextfire_runs_in_group ON nextfire_runs (state, group_name, priority DESC, ready_at, id)
    WHERE group_name <> '';
CREATE INDEX nextfire_runs_of_group ON nextfire_runs (group_name, id) WHERE group_name <> '';
CREATE UNIQUE INDEX nextfire_runs_by_key ON nextfire_runs (key) WHERE key <> '';

CREATE TABLE nextfire_history (
    id {key},
    scheduled_at bigint NOT NULL,
    last_scheduled_at bigint NOT NULL,
    ticks bigint NOT NULL,
    attempt bigint NOT NULL,
    started_at bigint NOT NULL,
    duration bigint NOT NULL,
    priority bigint NOT NULL,
    job bigint,
    sequence bigint,
    expires_at bigint,
    outcome text NOT NULL,
    kind text NOT NULL,
    job_name {bytes} NOT NULL,
    trigger_name {bytes} NOT NULL,
    handler {bytes} NOT NULL,
    group_name {bytes} NOT NULL,
    key {bytes} NOT NULL,
    error {bytes} NOT NULL,
    output {bytes} NOT NULL,
    details {bytes} NOT NULL,
    payload {bytes} NOT NULL
);
CREATE INDEX nextfire_history_of_job ON nextfire_history (job, sequence) WHERE job IS NOT NULL;
CREATE INDEX nextfire_history_of_group ON nextfire_history (group_name, id) WHERE group_name <> '';
CREATE INDEX nextfire_history_by_outcome ON nextfire_history (outcome, id) WHERE outcome <> 'succeeded';
CREATE INDEX nextfire_history_by_expiry ON nextfire_history (expires_at) WHERE expires_at IS NOT NULL;

CREATE TABLE nextfire_groups (name {bytes} PRIMARY KEY, max_running bigint NOT NULL);
CREATE TABLE nextfire_group_changes (id {key}, name {bytes} NOT NULL);

CREATE TABLE nextfire_members (
    id {key},
    lease_until {timestamp} NOT NULL,
    process bigint NOT NULL,
    leaving bigint NOT NULL,
    host {bytes} NOT NULL
);
CREATE TABLE nextfire_listings (
    handler {bytes} NOT NULL,
    job_name {bytes} NOT NULL,
    member bigint NOT NULL,
    code_version bigint,
    PRIMARY KEY (handler, job_name, member)
);

CREATE TABLE nextfire_zones (name {bytes} PRIMARY KEY, zone {bytes} NOT NULL, rules bigint);
CREATE TABLE nextfire_facts (id {key}, key {bytes} NOT NULL, value {bytes} NOT NULL, {unique: key});

{setup}

CREATE VIEW nextfire_due AS
    SELECT {as_text: name} AS job, {as_text: handler} AS handler, {as_time: due} AS due_at
    FROM nextfire_jobs WHERE due IS NOT NULL;
CREATE VIEW nextfire_running AS
    SELECT run.id, {as_text: job_name} AS job, {as_text: handler} AS handler, {as_text: group_name} AS group_name,
           {as_time: scheduled_at} AS scheduled_at, {as_time: started_at} AS started_at, attempt,
           {as_text: host} AS host, process
    FROM nextfire_runs AS run JOIN nextfire_members AS holder ON holder.id = run.member WHERE state = 'ready';
CREATE VIEW nextfire_failures AS
    SELECT id, {as_text: job_name} AS job, {as_text: handler} AS handler, {as_text: group_name} AS group_name,
           {as_time: scheduled_at} AS scheduled_at, outcome, attempt, {as_text: error} AS error
    FROM nextfire_history WHERE outcome <> 'succeeded' AND outcome IN ('failed', 'timed_out', 'missed');
)sql";

}  // namespace nextfire::detail
