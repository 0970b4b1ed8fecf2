CREATE TABLE "unconfirmed_trials" (
    "environment" TEXT NOT NULL,
    "service" TEXT NOT NULL,
    "id" TEXT NOT NULL,
    "owner" TEXT NOT NULL,
    "since" TIMESTAMPTZ(3) NOT NULL,
    "edit" TEXT NOT NULL,

    CONSTRAINT "unconfirmed_trials_pkey" PRIMARY KEY ("environment","service")
);

ALTER TABLE "unconfirmed_trials" ADD CONSTRAINT "unconfirmed_trials_environment_service_fkey" FOREIGN KEY ("environment", "service") REFERENCES "services"("environment", "name") ON DELETE CASCADE ON UPDATE CASCADE;
