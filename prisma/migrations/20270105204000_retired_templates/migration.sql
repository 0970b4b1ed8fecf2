ALTER TABLE "sla_templates" ADD COLUMN "deleted" BOOLEAN NOT NULL DEFAULT false;
