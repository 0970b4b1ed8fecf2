CREATE TABLE "saved_counters" (
    "id" SERIAL NOT NULL,
    "environment" TEXT NOT NULL,
    "service" TEXT NOT NULL,
    "spending" TEXT NOT NULL,

    CONSTRAINT "saved_counters_pkey" PRIMARY KEY ("id")
);
