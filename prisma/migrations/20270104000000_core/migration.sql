CREATE TABLE "services" (
    "environment" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "revision" INTEGER NOT NULL DEFAULT 0,
    "stamp" TEXT NOT NULL,
    "key_secret" TEXT NOT NULL,
    PRIMARY KEY ("environment", "name")
);

CREATE TABLE "revisions" (
    "environment" TEXT NOT NULL,
    "service" TEXT NOT NULL,
    "revision" INTEGER NOT NULL,
    "policy" TEXT NOT NULL,
    "author" TEXT NOT NULL,
    "reason" TEXT,
    "summary" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    PRIMARY KEY ("environment", "service", "revision"),
    FOREIGN KEY ("environment", "service") REFERENCES "services" ON DELETE CASCADE ON UPDATE CASCADE
);

CREATE TABLE "live_states" (
    "id" TEXT PRIMARY KEY,
    "environment" TEXT NOT NULL,
    "service" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "subject" TEXT NOT NULL,
    "owner" TEXT NOT NULL,
    "reason" TEXT NOT NULL,
    "patch" JSONB NOT NULL,
    "since" TIMESTAMPTZ(3) NOT NULL,
    "expires_at" TIMESTAMPTZ(3),
    FOREIGN KEY ("environment", "service") REFERENCES "services" ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE UNIQUE INDEX "live_states_environment_service_kind_subject_key"
    ON "live_states" ("environment", "service", "kind", "subject");

CREATE TABLE "audit_entries" (
    "id" SERIAL PRIMARY KEY,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "actor" TEXT NOT NULL,
    "action" TEXT NOT NULL,
    "environment" TEXT,
    "service" TEXT,
    "summary" TEXT NOT NULL,
    "reason" TEXT,
    "revision" INTEGER
);
CREATE INDEX "audit_entries_environment_service_id_idx"
    ON "audit_entries" ("environment", "service", "id");

CREATE TABLE "users" (
    "id" TEXT PRIMARY KEY,
    "username" TEXT NOT NULL,
    "password_hash" TEXT NOT NULL,
    "role" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE UNIQUE INDEX "users_username_key" ON "users" ("username");

CREATE TABLE "sessions" (
    "hash" TEXT PRIMARY KEY,
    "user_id" TEXT NOT NULL REFERENCES "users" ON DELETE CASCADE ON UPDATE CASCADE,
    "expires_at" TIMESTAMPTZ(3) NOT NULL
);
CREATE INDEX "sessions_user_id_idx" ON "sessions" ("user_id");

CREATE TABLE "tokens" (
    "id" TEXT PRIMARY KEY,
    "hash" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "role" TEXT NOT NULL,
    "environment" TEXT,
    "service" TEXT,
    "created_by" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "last_used_at" TIMESTAMPTZ(3)
);
CREATE UNIQUE INDEX "tokens_hash_key" ON "tokens" ("hash");

CREATE TABLE "link_codes" (
    "hash" TEXT PRIMARY KEY,
    "purpose" TEXT NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL
);

CREATE TABLE "password_attempts" (
    "key" TEXT PRIMARY KEY,
    "count" INTEGER NOT NULL,
    "resets_at" TIMESTAMPTZ(3) NOT NULL
);
CREATE INDEX "password_attempts_resets_at_idx" ON "password_attempts" ("resets_at");
