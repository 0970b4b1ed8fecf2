CREATE TABLE "trigger_silences" (
    "environment" TEXT NOT NULL,
    "service" TEXT NOT NULL,
    "key" TEXT NOT NULL,

    CONSTRAINT "trigger_silences_pkey" PRIMARY KEY ("environment","service","key")
);
