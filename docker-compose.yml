# Postgres, Redis and the control plane. Secrets come from .env; see docs/deployment.md.
services:
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: spillway
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env, for example to the output of openssl rand -hex 24}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=spillway]
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    restart: unless-stopped
    # Counters of long windows must survive a restart.
    command:
      - redis-server
      - --appendonly
      - 'yes'
      - --requirepass
      - ${REDIS_PASSWORD:?set it in .env, for example to the output of openssl rand -hex 24}
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 2s
      retries: 30

  api:
    build: .
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    stop_grace_period: 25s
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
    environment:
      DATABASE_URL: postgresql://spillway:${POSTGRES_PASSWORD}@postgres:5432/spillway
      REDIS_URL: redis://:${REDIS_PASSWORD}@redis:6379
      SPILLWAY_PUBLIC_URL: ${SPILLWAY_PUBLIC_URL:-http://localhost:7480}
      SPILLWAY_TRUSTED_PROXIES: ${SPILLWAY_TRUSTED_PROXIES:-}
      SPILLWAY_ADMIN_TOKEN: ${SPILLWAY_ADMIN_TOKEN:-}
    ports:
      - 127.0.0.1:7480:7480

volumes:
  postgres:
  redis:
