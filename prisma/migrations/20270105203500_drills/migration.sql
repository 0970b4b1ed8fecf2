CREATE TABLE "drills" (
    "id" TEXT NOT NULL,
    "environment" TEXT NOT NULL,
    "service" TEXT NOT NULL,
    "owner" TEXT NOT NULL,
    "plan" JSONB NOT NULL,
    "instances" INTEGER NOT NULL,
    "instances_opted_in" INTEGER NOT NULL,
    "started_at" TIMESTAMPTZ(3) NOT NULL,
    "watched_at" TIMESTAMPTZ(3) NOT NULL,
    "ending" JSONB,
    "finished" BOOLEAN NOT NULL DEFAULT false,
    "breach" TEXT,
    "recovery_ms" INTEGER,
    "calls" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "injected" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "breakers" JSONB NOT NULL DEFAULT '[]',
    "trace" JSONB NOT NULL,

    CONSTRAINT "drills_pkey" PRIMARY KEY ("id")
);

CREATE INDEX "drills_environment_service_started_at_idx" ON "drills"("environment", "service", "started_at");

CREATE INDEX "drills_finished_idx" ON "drills"("finished");
