ALTER TABLE "deliveries" ADD COLUMN "audit_id" text;
--> statement-breakpoint
ALTER TABLE "channels" ADD COLUMN "answering" text;--> statement-breakpoint
-- A config is written by JSON.stringify, so these patterns cannot match inside one of its strings.
UPDATE "channels" SET "answering" = CASE
	WHEN "owner_id" NOT IN (SELECT "id" FROM "users") OR "config" LIKE '%"answerLinks":false%' THEN 'off'
	WHEN "config" NOT LIKE '%"kind":"telegram"%' AND "config" NOT LIKE '%"encryption":{%' AND "config" NOT LIKE '%"answerLinks":true%' THEN 'upgrade'
	WHEN (SELECT "links_revoked_at" FROM "users" WHERE "users"."id" = "channels"."owner_id") > coalesce("channels"."links_revoked_at", "channels"."created_at") THEN 'signed_out'
	ELSE 'on'
END
WHERE "config" LIKE '%"kind":"bark"%' OR "config" LIKE '%"kind":"ntfy"%' OR "config" LIKE '%"kind":"telegram"%';
--> statement-breakpoint
ALTER TABLE "questions" ADD COLUMN "masked" text;--> statement-breakpoint
ALTER TABLE "questions" ADD COLUMN "input_erased" boolean;--> statement-breakpoint
CREATE INDEX "questions_input_expiry" ON "questions" USING btree ("closed_at") WHERE masked is not null and input_erased is null;
--> statement-breakpoint
CREATE TABLE "sign_ons" (
	"identity" text PRIMARY KEY NOT NULL,
	"issuer" text NOT NULL,
	"refresh_token" text,
	"expires_at" bigint,
	"check_at" bigint,
	"in_doubt" boolean NOT NULL,
	"refused_at" bigint,
	"updated_at" bigint NOT NULL
);
--> statement-breakpoint
ALTER TABLE "sessions" ADD COLUMN "signed_on_at" bigint;--> statement-breakpoint
CREATE INDEX "sign_ons_check" ON "sign_ons" USING btree ("check_at");--> statement-breakpoint
-- No refresh token was kept for these, and nothing says how their browsers signed in.
UPDATE "sessions" SET "signed_on_at" = floor(extract(epoch FROM now()) * 1000) WHERE "user_id" IN (SELECT "id" FROM "users" WHERE "identity" IS NOT NULL);
--> statement-breakpoint
ALTER TABLE "users" ADD COLUMN "former_identity" text;--> statement-breakpoint
ALTER TABLE "questions" ADD COLUMN "withdrawal_cause" text;--> statement-breakpoint
ALTER TABLE "recipients" ADD COLUMN "by_id" text;--> statement-breakpoint
ALTER TABLE "former_recipients" ADD COLUMN "by_id" text;
--> statement-breakpoint
ALTER TABLE "updates" ADD COLUMN "inbox" text;--> statement-breakpoint
CREATE INDEX "updates_inbox" ON "updates" USING btree ("run_id","created_at","inbox","stall") WHERE inbox is not null;--> statement-breakpoint
CREATE INDEX "updates_final" ON "updates" USING btree ("run_id","created_at","id","bytes") WHERE stall = 'turn_ended';
--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "offline_at" bigint;
--> statement-breakpoint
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
--> statement-breakpoint
ALTER TABLE "telegram_bots" ADD COLUMN "polled_at" bigint;--> statement-breakpoint
ALTER TABLE "channels" ADD COLUMN "poll_failure" text;--> statement-breakpoint
ALTER TABLE "deliveries" ADD COLUMN "note_id" text;--> statement-breakpoint
ALTER TABLE "deliveries" ADD COLUMN "ticked" text;--> statement-breakpoint
CREATE UNIQUE INDEX "deliveries_note" ON "deliveries" USING btree ("note_id") WHERE note_id is not null;
--> statement-breakpoint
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
--> statement-breakpoint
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
--> statement-breakpoint
-- The rest is written by hand: drizzle-kit knows neither triggers nor these indexes. See apps/relay/src/db/search-index.ts.
CREATE TABLE search_queue (number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, id text NOT NULL);
--> statement-breakpoint
CREATE TABLE search_entries (
  number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, id text UNIQUE, size bigint NOT NULL, terms tsvector NOT NULL
);
--> statement-breakpoint
-- With fastupdate, each search would also read a list of the latest entries, of up to 4 MB.
CREATE INDEX search_index ON search_entries USING gin (terms) WITH (fastupdate = off);
--> statement-breakpoint
CREATE FUNCTION search_changed() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
  INSERT INTO search_queue (id) VALUES (new.id);
  RETURN NULL;
END $$;
--> statement-breakpoint
CREATE FUNCTION search_deleted() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
  UPDATE search_entries SET id = NULL WHERE id = old.id;
  -- A replica may be storing its entry at this moment, unseen by the line above.
  INSERT INTO search_queue (id) VALUES (old.id);
  RETURN NULL;
END $$;
--> statement-breakpoint
CREATE FUNCTION search_run_changed() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
  INSERT INTO search_queue (id) SELECT id FROM updates WHERE run_id = new.id AND stall = 'turn_ended';
  RETURN NULL;
END $$;
--> statement-breakpoint
CREATE TRIGGER search_question_added AFTER INSERT ON questions
FOR EACH ROW WHEN (new.state <> 'open') EXECUTE FUNCTION search_changed();
--> statement-breakpoint
CREATE TRIGGER search_question_changed AFTER UPDATE OF
  state, owner_id, routed, label, project, owner, run, answered_by, title, options, fields,
  answer_values, answer_text, answer_comments, fingerprint, attachments, answer_attachments, message, masked
ON questions
FOR EACH ROW WHEN (new.state <> 'open') EXECUTE FUNCTION search_changed();
--> statement-breakpoint
CREATE TRIGGER search_question_deleted AFTER DELETE ON questions
FOR EACH ROW WHEN (old.state <> 'open') EXECUTE FUNCTION search_deleted();
--> statement-breakpoint
CREATE TRIGGER search_report_added AFTER INSERT ON updates
FOR EACH ROW WHEN (new.stall = 'turn_ended') EXECUTE FUNCTION search_changed();
--> statement-breakpoint
CREATE TRIGGER search_report_deleted AFTER DELETE ON updates
FOR EACH ROW WHEN (old.stall = 'turn_ended') EXECUTE FUNCTION search_deleted();
--> statement-breakpoint
CREATE TRIGGER search_run_changed AFTER UPDATE OF context ON runs
FOR EACH ROW WHEN (new.context <> old.context AND (
  (new.context::json ->> 'project') IS DISTINCT FROM (old.context::json ->> 'project')
  OR (new.context::json ->> 'branch') IS DISTINCT FROM (old.context::json ->> 'branch')
  OR (new.context::json ->> 'host') IS DISTINCT FROM (old.context::json ->> 'host')
)) EXECUTE FUNCTION search_run_changed();
--> statement-breakpoint
INSERT INTO search_queue (id) SELECT id FROM questions WHERE state <> 'open';
--> statement-breakpoint
INSERT INTO search_queue (id) SELECT id FROM updates WHERE stall = 'turn_ended';
