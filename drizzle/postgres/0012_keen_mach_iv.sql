CREATE TABLE "change_requests" (
	"id" text PRIMARY KEY NOT NULL,
	"run_id" text NOT NULL,
	"machine_id" text,
	"since" text NOT NULL,
	"created_at" bigint NOT NULL,
	"reply" text
);
--> statement-breakpoint
ALTER TABLE "updates" ADD COLUMN "changes" text;--> statement-breakpoint
ALTER TABLE "change_requests" ADD CONSTRAINT "change_requests_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "change_requests_run" ON "change_requests" USING btree ("run_id");