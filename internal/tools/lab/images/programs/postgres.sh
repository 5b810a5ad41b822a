# Makes the database on the first start, and runs the server.
set -e
export PGDATA="${PGDATA:-/var/lib/postgresql/data}"
user=${POSTGRES_USER:-postgres}
if [ ! -s "$PGDATA/PG_VERSION" ]; then
	printf '%s\n' "${POSTGRES_PASSWORD:?database is uninitialized and superuser password is not specified}" >/tmp/password
	initdb --username "$user" --pwfile /tmp/password --auth-local trust --auth-host scram-sha-256 --no-sync --no-instructions
	echo "CREATE DATABASE \"${POSTGRES_DB:-app}\"" | postgres --single -F postgres >/dev/null
	echo 'host all all 0.0.0.0/0 scram-sha-256' >>"$PGDATA/pg_hba.conf"
	printf '%s\n' "listen_addresses = '*'" 'fsync = off' 'jit = off' >>"$PGDATA/postgresql.conf"
fi
exec postgres "$@"
