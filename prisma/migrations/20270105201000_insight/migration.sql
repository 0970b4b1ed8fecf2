-- Unlogged: it is rewritten every 15 minutes, and is worth no write-ahead log or replication.
CREATE UNLOGGED TABLE "trace_batches" (
    "id" BIGSERIAL NOT NULL,
    "service" TEXT NOT NULL,
    "second_ms" BIGINT NOT NULL,
    "length" INTEGER NOT NULL,
    "data" BYTEA NOT NULL,

    CONSTRAINT "trace_batches_pkey" PRIMARY KEY ("id")
);

CREATE INDEX "trace_batches_service_second_ms_idx" ON "trace_batches"("service", "second_ms");

CREATE TABLE "refusals" (
    "id" BIGSERIAL NOT NULL,
    "service" TEXT NOT NULL,
    "minute_ms" BIGINT NOT NULL,
    "rule" TEXT NOT NULL,
    "revision" INTEGER NOT NULL,
    "key" TEXT NOT NULL,
    "reason" TEXT NOT NULL,
    "resource" TEXT NOT NULL,
    "instance" TEXT NOT NULL,
    "other_instances" BOOLEAN NOT NULL,
    "first_ms" BIGINT NOT NULL,
    "last_ms" BIGINT NOT NULL,
    "count" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "refusals_pkey" PRIMARY KEY ("id")
);

CREATE UNIQUE INDEX "refusals_service_minute_ms_rule_revision_key_key" ON "refusals"("service", "minute_ms", "rule", "revision", "key");

CREATE INDEX "refusals_minute_ms_idx" ON "refusals"("minute_ms");
