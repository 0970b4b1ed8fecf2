CREATE TABLE "leadership" (
    "id" INTEGER NOT NULL,
    "replica_id" TEXT NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "leadership_pkey" PRIMARY KEY ("id")
);
