#!/bin/sh
# Without DATABASE_URL the server would use its embedded database, and lose it with the container.
case "${DATABASE_URL:-}" in
  *[![:space:]]*) exec node dist/cli.js "$@" ;;
esac
echo 'error: DATABASE_URL is not set. In a container, Spillway needs a Postgres that outlives it.' >&2
exit 1
