# shellcheck shell=bash
# A scratch PostgreSQL server for tests and benchmarks. It lives in one folder and listens only on a Unix socket there.
# NEXTFIRE_POSTGRES_BIN names the folder of another version's programs. Under root, the user postgres must reach it.

# postgres_run FOLDER PROGRAM ARGS...: runs one of the server's programs. They refuse root, so root becomes postgres.
postgres_run() {
  local folder=$1 program=$2 bin path
  shift 2
  # Debian keeps them off the PATH.
  bin=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
  path=$PATH:$bin:/usr/sbin
  if [[ -n ${NEXTFIRE_POSTGRES_BIN:-} ]]; then
    if [[ ! -x $NEXTFIRE_POSTGRES_BIN/initdb ]]; then
      echo "NEXTFIRE_POSTGRES_BIN is $NEXTFIRE_POSTGRES_BIN, which has no initdb." >&2
      return 1
    fi
    # By its whole path, so that a folder out of reach is an error and not a silent change of version.
    [[ ! -x $NEXTFIRE_POSTGRES_BIN/$program ]] || program=$(realpath "$NEXTFIRE_POSTGRES_BIN")/$program
  fi
  local command=(env "PATH=$path" "$program" "$@")
  ((EUID != 0)) || command=(runuser -u postgres -- "${command[@]}")
  (cd "$folder" && unset "${!PG@}" && "${command[@]}" </dev/null)
}

# postgres_create: makes a folder with a server's files in it, and prints its path.
postgres_create() {
  local folder
  # Not under TMPDIR: a socket's path must be short, and the postgres user must be able to reach it.
  folder=$(mktemp -d /tmp/nextfire-postgres.XXXXXX) || return
  ((EUID != 0)) || chown postgres "$folder"
  if ! postgres_run "$folder" initdb --pgdata=data --username=postgres --auth=trust --no-locale --encoding=UTF8 \
    --no-sync >/dev/null; then
    echo "Cannot make a scratch PostgreSQL server. On Debian: apt-get install postgresql" >&2
    rm -rf "$folder"
    return 1
  fi
  printf "listen_addresses = ''\nport = 5432\nunix_socket_directories = '%s'\n" "$folder" >>"$folder/data/postgresql.conf"
  echo "$folder"
}

# postgres_url FOLDER: prints the URL of the server's default database.
postgres_url() {
  echo "postgresql://postgres@/postgres?host=$1&port=5432"
}

# postgres_start FOLDER: returns once the server accepts connections.
postgres_start() {
  postgres_run "$1" pg_ctl start --pgdata=data --log=server.log --wait --silent >/dev/null
}

# postgres_stop FOLDER [MODE]: "fast" is a clean shutdown; "immediate" is a crash, which the next start recovers from.
postgres_stop() {
  [[ ! -f "$1/data/postmaster.pid" ]] || postgres_run "$1" pg_ctl stop --pgdata=data --mode="${2:-fast}" --wait --silent
}

# postgres_destroy FOLDER: stops the server and deletes its files.
postgres_destroy() {
  # A test that froze it may have died.
  [[ ! -f "$1/data/postmaster.pid" ]] || kill -CONT "$(head -n 1 "$1/data/postmaster.pid")" 2>/dev/null || true
  postgres_stop "$1" immediate
  rm -rf "$1"
}

# postgres_serve [SETTING...]: starts a server with those lines of postgresql.conf, prints its folder, and destroys it
# when standard input ends. A program that holds the other end of that input leaves no server behind, even if killed.
postgres_serve() (
  folder=$(postgres_create) || exit
  trap 'postgres_destroy "$folder"' EXIT
  trap exit HUP INT TERM PIPE
  printf '%s\n' "$@" >>"$folder/data/postgresql.conf"
  postgres_start "$folder" || exit
  echo "$folder"
  cat >/dev/null
)

# pgbouncer_serve FOLDER SIZE: puts PgBouncer, in transaction mode, before the server in FOLDER, with SIZE connections
# to each database. It prints the port in the name of its own socket there, and ends when standard input does.
pgbouncer_serve() (
  folder=$1 port=6432
  cat >"$folder/pgbouncer.ini" <<END
[databases]
* = host=$folder port=5432 user=postgres
[pgbouncer]
listen_addr =
listen_port = $port
unix_socket_dir = $folder
auth_type = any
pool_mode = transaction
default_pool_size = $2
logfile = $folder/pgbouncer.log
pidfile = $folder/pgbouncer.pid
END
  chmod a+r "$folder/pgbouncer.ini"
  if ! postgres_run "$folder" pgbouncer --daemon --quiet pgbouncer.ini >/dev/null; then
    echo "Cannot start PgBouncer. On Debian: apt-get install pgbouncer" >&2
    exit 1
  fi
  trap 'kill "$(<"$folder/pgbouncer.pid")"' EXIT
  trap exit HUP INT TERM PIPE
  for ((tries = 0; tries < 1200; ++tries)); do
    if [[ -s $folder/pgbouncer.pid && -S $folder/.s.PGSQL.$port ]]; then
      echo "$port"
      cat >/dev/null
      exit
    fi
    sleep 0.05
  done
  exit 1
)
