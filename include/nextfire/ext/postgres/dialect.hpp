#pragma once

#include <string_view>

#include <nextfire/store/sql_dialect.hpp>

namespace nextfire::detail::postgres {

// Half-empty pages let a row's next version stay on its page and out of the indexes; a claim makes a run's row a little
// longer. The rows of a queue die young, so its tables are vacuumed by how many have, however large they are. A role
// that may use the tables needs the ids too.
inline constexpr std::string_view setup = R"sql(
CREATE SEQUENCE nextfire_ids OWNED BY nextfire_store.last_id;
GRANT USAGE ON SEQUENCE nextfire_ids TO PUBLIC;
ALTER TABLE nextfire_jobs
    SET (fillfactor = 50, autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 1000);
ALTER TABLE nextfire_runs
    SET (fillfactor = 42, autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000);
ALTER TABLE nextfire_history SET (autovacuum_vacuum_scale_factor = 0.05);
CREATE OR REPLACE FUNCTION nextfire_text(bytes bytea) RETURNS text LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
    RETURN convert_from(bytes, 'UTF8');
EXCEPTION WHEN data_exception THEN
    RETURN encode(bytes, 'escape');
END $$;
)sql";

// Whoever could use the old tables can use the new.
inline constexpr std::string_view copy_grants = R"sql(
DO $$ DECLARE granted record; BEGIN
    FOR granted IN
        SELECT fresh.oid::regclass AS target, given.privilege_type AS privilege,
               CASE WHEN given.grantee = 0 THEN 'PUBLIC' ELSE given.grantee::regrole::text END AS grantee
        FROM pg_class AS former, aclexplode(coalesce(former.relacl, acldefault('r', former.relowner))) AS given,
             pg_class AS fresh
        WHERE former.oid = 'nextfire_jobs_v1'::regclass AND fresh.relnamespace = former.relnamespace
          AND fresh.relname LIKE 'nextfire\_%' AND fresh.relkind IN ('r', 'v') AND fresh.xmin = former.xmin
    LOOP
        EXECUTE 'GRANT ' || granted.privilege || ' ON ' || granted.target || ' TO ' || granted.grantee;
    END LOOP;
END $$
)sql";

inline constexpr sql_dialect dialect{
    .key = "bigint PRIMARY KEY",
    .bytes = "bytea",
    .timestamp = "timestamptz",
    .unique = "EXCLUDE USING hash (% WITH =)",
    .setup = setup,
    .before_move = "LOCK nextfire_members",
    .after_move = copy_grants,
    .clock = "floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint",
    .now = "clock_timestamp()",
    .after_ms = "clock_timestamp() + % * interval '1 millisecond'",
    .as_time = "to_timestamp(% / 1000.0)",
    .as_text = "nextfire_text(%)",
    .for_update = "FOR UPDATE",
    .skip_locked = "FOR UPDATE SKIP LOCKED",
    .share_or_skip = "FOR KEY SHARE SKIP LOCKED",
    .rows = "ctid = ANY (ARRAY (SELECT ctid %))",
    .index = "",
    .from_given = "",  // These two depend on the rows that are given.
    .using_given = "",
};

}  // namespace nextfire::detail::postgres
