ALTER TABLE "questions" ADD COLUMN "passed_on_at" bigint;--> statement-breakpoint
ALTER TABLE "notes" ADD COLUMN "passed_on_at" bigint;