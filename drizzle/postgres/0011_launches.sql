CREATE TABLE "machines" (
	"id" text PRIMARY KEY NOT NULL,
	"user_id" text NOT NULL,
	"token_id" text NOT NULL,
	"name" text NOT NULL,
	"folders" text NOT NULL,
	"clients" text NOT NULL,
	"seen_at" bigint NOT NULL,
	"online_until" bigint,
	"heartbeat_id" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "launches" (
	"id" text PRIMARY KEY NOT NULL,
	"user_id" text NOT NULL,
	"machine_id" text NOT NULL,
	"kind" text NOT NULL,
	"state" text NOT NULL,
	"created_at" bigint NOT NULL,
	"idempotency_key" text,
	"fingerprint" text,
	"taker" text,
	"run_id" text,
	"folder" text,
	"client" text,
	"worktree" boolean NOT NULL,
	"terminal" text,
	"cause" text,
	"error" text,
	"prompt" text
);
--> statement-breakpoint
ALTER TABLE "machines" ADD CONSTRAINT "machines_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "machines" ADD CONSTRAINT "machines_token_id_tokens_id_fk" FOREIGN KEY ("token_id") REFERENCES "public"."tokens"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "launches" ADD CONSTRAINT "launches_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "machines_user" ON "machines" USING btree ("user_id");--> statement-breakpoint
CREATE INDEX "launches_user" ON "launches" USING btree ("user_id","created_at");--> statement-breakpoint
CREATE INDEX "launches_run" ON "launches" USING btree ("run_id");--> statement-breakpoint
CREATE INDEX "launches_requested" ON "launches" USING btree ("machine_id") WHERE state = 'requested';--> statement-breakpoint
CREATE UNIQUE INDEX "launches_idempotency" ON "launches" USING btree ("user_id","idempotency_key");