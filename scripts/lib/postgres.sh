# shellcheck shell=bash
# A PostgreSQL server that lasts for one command. Source it after tools.sh.

# Debian keeps the server's programs off the PATH.
postgres_programs() {
  local found
  found=$(command -v initdb || find /usr/lib/postgresql -name initdb 2>/dev/null | sort --version-sort | tail -n 1)
  [ -n "$found" ] && dirname "$found"
}

# Root has to run the server as another user, who could not read a copy in root's cache.
need_postgres() {
  postgres_programs >/dev/null || { [ "$(id -u)" != 0 ] && from_conda postgresql; } ||
    from_system "PostgreSQL 12 or later, with initdb on the PATH" postgresql
}

# with_postgres COMMAND...: the command finds the server, on a socket of its own, through PLUMBLINE_POSTGRES.
with_postgres() (
  programs=$(postgres_programs) home=$(mktemp -d) as=(env)
  if [ "$(id -u)" = 0 ]; then
    chown nobody "$home"
    as=(runuser -u nobody --)
  fi
  server() { (cd "$home" && "${as[@]}" "$programs/$1" --pgdata "$home/data" "${@:2}" >/dev/null); }
  trap 'server pg_ctl --mode immediate stop || true; rm -rf "$home"' EXIT
  server initdb --username plumbline --auth trust --encoding UTF8 --no-locale --no-sync
  server pg_ctl --wait --log "$home/log" --options "-c listen_addresses= -c unix_socket_directories=$home -c fsync=off" start
  PLUMBLINE_POSTGRES="host=$home user=plumbline dbname=postgres" "$@"
)
