ALTER TABLE "telegram_bots" ADD COLUMN "polled_at" bigint;--> statement-breakpoint
ALTER TABLE "channels" ADD COLUMN "poll_failure" text;--> statement-breakpoint
ALTER TABLE "deliveries" ADD COLUMN "note_id" text;--> statement-breakpoint
ALTER TABLE "deliveries" ADD COLUMN "ticked" text;--> statement-breakpoint
CREATE UNIQUE INDEX "deliveries_note" ON "deliveries" USING btree ("note_id") WHERE note_id is not null;