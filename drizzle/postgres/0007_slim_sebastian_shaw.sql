ALTER TABLE "updates" ADD COLUMN "inbox" text;--> statement-breakpoint
CREATE INDEX "updates_inbox" ON "updates" USING btree ("run_id","created_at","inbox","stall") WHERE inbox is not null;--> statement-breakpoint
CREATE INDEX "updates_final" ON "updates" USING btree ("run_id","created_at","id","bytes") WHERE stall = 'turn_ended';