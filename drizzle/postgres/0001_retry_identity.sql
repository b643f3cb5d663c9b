ALTER TABLE "questions" ADD COLUMN "asked_to" text;--> statement-breakpoint
ALTER TABLE "notes" ADD COLUMN "question_id" text;--> statement-breakpoint
ALTER TABLE "attachments" ADD COLUMN "digest" text;--> statement-breakpoint
CREATE INDEX "notes_about" ON "notes" USING btree ("question_id","created_at") WHERE about is not null;