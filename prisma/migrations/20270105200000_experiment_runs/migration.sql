CREATE TABLE "experiment_runs" (
    "id" TEXT NOT NULL,
    "environment" TEXT NOT NULL,
    "service" TEXT NOT NULL,
    "experiment" TEXT NOT NULL,
    "since" TIMESTAMPTZ(3) NOT NULL,
    "until" TIMESTAMPTZ(3) NOT NULL,
    "halted" BOOLEAN NOT NULL DEFAULT false,
    "tallies" TEXT NOT NULL,

    CONSTRAINT "experiment_runs_pkey" PRIMARY KEY ("id")
);

CREATE UNIQUE INDEX "experiment_runs_environment_service_experiment_key" ON "experiment_runs"("environment", "service", "experiment");
