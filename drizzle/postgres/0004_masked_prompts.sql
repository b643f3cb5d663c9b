ALTER TABLE "questions" ADD COLUMN "masked" text;--> statement-breakpoint
ALTER TABLE "questions" ADD COLUMN "input_erased" boolean;--> statement-breakpoint
CREATE INDEX "questions_input_expiry" ON "questions" USING btree ("closed_at") WHERE masked is not null and input_erased is null;