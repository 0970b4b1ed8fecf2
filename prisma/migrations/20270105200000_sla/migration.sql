CREATE TABLE "sla_templates" (
    "name" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "description" TEXT NOT NULL,
    "terms" JSONB NOT NULL,

    CONSTRAINT "sla_templates_pkey" PRIMARY KEY ("name","version")
);

CREATE TABLE "sla_tallies" (
    "service" TEXT NOT NULL,
    "step_ms" INTEGER NOT NULL,
    "at_ms" BIGINT NOT NULL,
    "total" DOUBLE PRECISION NOT NULL,
    "bad" DOUBLE PRECISION NOT NULL,
    "timed" DOUBLE PRECISION NOT NULL,
    "slow" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "sla_tallies_pkey" PRIMARY KEY ("service","step_ms","at_ms")
);

CREATE INDEX "sla_tallies_step_ms_at_ms_idx" ON "sla_tallies"("step_ms", "at_ms");
