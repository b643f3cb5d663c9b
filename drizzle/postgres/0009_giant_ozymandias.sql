CREATE TABLE "presences" (
	"run_id" text PRIMARY KEY NOT NULL,
	"input_at" bigint,
	"lag_ms" bigint NOT NULL,
	"locked" boolean NOT NULL
);
--> statement-breakpoint
ALTER TABLE "notification_settings" ADD COLUMN "at_phone_until" bigint;--> statement-breakpoint
ALTER TABLE "notification_settings" ADD COLUMN "phone_act_at" bigint;--> statement-breakpoint
ALTER TABLE "presences" ADD CONSTRAINT "presences_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE cascade ON UPDATE no action;