CREATE TABLE "steps" (
	"run_id" text PRIMARY KEY NOT NULL,
	"updated_at" bigint NOT NULL,
	"lines" text NOT NULL
);
--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "progress" text;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "control" text;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "lost_at" bigint;--> statement-breakpoint
ALTER TABLE "updates" ADD COLUMN "stall" text;--> statement-breakpoint
ALTER TABLE "steps" ADD CONSTRAINT "steps_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "steps_updated" ON "steps" USING btree ("updated_at");--> statement-breakpoint
CREATE INDEX "runs_lost" ON "runs" USING btree ("lost_at") WHERE lost_at is not null;