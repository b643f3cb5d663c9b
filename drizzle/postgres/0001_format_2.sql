CREATE TABLE "former_recipients" (
	"question_id" text NOT NULL,
	"recipient_id" text NOT NULL,
	"created_at" bigint NOT NULL,
	"name" text NOT NULL,
	"kind" text NOT NULL,
	"reason" text NOT NULL,
	"by" text,
	"returned" text,
	"comment" text,
	CONSTRAINT "former_recipients_question_id_created_at_recipient_id_pk" PRIMARY KEY("question_id","created_at","recipient_id")
);
--> statement-breakpoint
CREATE TABLE "steps" (
	"run_id" text PRIMARY KEY NOT NULL,
	"updated_at" bigint NOT NULL,
	"lines" text NOT NULL
);
--> statement-breakpoint
ALTER TABLE "questions" ADD COLUMN "asked_to" text;--> statement-breakpoint
ALTER TABLE "questions" ADD COLUMN "passed_on_at" bigint;--> statement-breakpoint
ALTER TABLE "questions" ADD COLUMN "several_on_request" boolean;--> statement-breakpoint
ALTER TABLE "questions" ADD COLUMN "answer_comments" text;--> statement-breakpoint
ALTER TABLE "questions" ADD COLUMN "fields" text;--> statement-breakpoint
ALTER TABLE "questions" ADD COLUMN "answer_values" text;--> statement-breakpoint
ALTER TABLE "questions" ADD COLUMN "answer_secrets" text;--> statement-breakpoint
ALTER TABLE "questions" ADD COLUMN "permission" text;--> statement-breakpoint
ALTER TABLE "recipients" ADD COLUMN "returned" text;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "progress" text;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "control" text;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "lost_at" bigint;--> statement-breakpoint
ALTER TABLE "updates" ADD COLUMN "stall" text;--> statement-breakpoint
ALTER TABLE "notes" ADD COLUMN "passed_on_at" bigint;--> statement-breakpoint
ALTER TABLE "notes" ADD COLUMN "question_id" text;--> statement-breakpoint
ALTER TABLE "attachments" ADD COLUMN "digest" text;--> statement-breakpoint
ALTER TABLE "attachments" ADD COLUMN "name" text;--> statement-breakpoint
ALTER TABLE "attachments" ADD COLUMN "path" text;--> statement-breakpoint
ALTER TABLE "channels" ADD COLUMN "links_revoked_at" bigint;--> statement-breakpoint
ALTER TABLE "deliveries" ADD COLUMN "released_at" bigint;--> statement-breakpoint
ALTER TABLE "deliveries" ADD COLUMN "tag" text;--> statement-breakpoint
ALTER TABLE "notification_settings" ADD COLUMN "last_quiet_hours" text;--> statement-breakpoint
ALTER TABLE "escalations" ADD COLUMN "fired" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "former_recipients" ADD CONSTRAINT "former_recipients_question_id_questions_id_fk" FOREIGN KEY ("question_id") REFERENCES "public"."questions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "steps" ADD CONSTRAINT "steps_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "steps_updated" ON "steps" USING btree ("updated_at");--> statement-breakpoint
CREATE INDEX "questions_secret_expiry" ON "questions" USING btree ("expires_at") WHERE answer_secrets is not null;--> statement-breakpoint
CREATE INDEX "runs_lost" ON "runs" USING btree ("lost_at") WHERE lost_at is not null;--> statement-breakpoint
CREATE INDEX "notes_about" ON "notes" USING btree ("question_id","created_at") WHERE about is not null;