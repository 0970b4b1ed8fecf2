CREATE TABLE "metric_cursors" (
    "log" TEXT NOT NULL,
    "position" TEXT NOT NULL,

    CONSTRAINT "metric_cursors_pkey" PRIMARY KEY ("log")
);

CREATE TABLE "metric_journal" (
    "id" BIGSERIAL NOT NULL,
    "minute_ms" BIGINT NOT NULL,
    "rolled_up" BOOLEAN NOT NULL DEFAULT false,
    "batch" BYTEA NOT NULL,

    CONSTRAINT "metric_journal_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "metric_rollups" (
    "service" TEXT NOT NULL,
    "series" TEXT NOT NULL,
    "step_ms" INTEGER NOT NULL,
    "at_ms" BIGINT NOT NULL,
    "data" TEXT NOT NULL,

    CONSTRAINT "metric_rollups_pkey" PRIMARY KEY ("service","series","step_ms","at_ms")
);

CREATE INDEX "metric_journal_minute_ms_idx" ON "metric_journal"("minute_ms");

CREATE INDEX "metric_rollups_step_ms_at_ms_idx" ON "metric_rollups"("step_ms", "at_ms");
