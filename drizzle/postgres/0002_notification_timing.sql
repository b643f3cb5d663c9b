ALTER TABLE "channels" ADD COLUMN "links_revoked_at" bigint;--> statement-breakpoint
ALTER TABLE "deliveries" ADD COLUMN "released_at" bigint;--> statement-breakpoint
ALTER TABLE "deliveries" ADD COLUMN "tag" text;--> statement-breakpoint
ALTER TABLE "notification_settings" ADD COLUMN "last_quiet_hours" text;