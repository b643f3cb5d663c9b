CREATE TABLE "passkeys" (
	"id" text PRIMARY KEY NOT NULL,
	"user_id" text NOT NULL,
	"credential_id" text NOT NULL,
	"public_key" text NOT NULL,
	"counter" bigint NOT NULL,
	"origin" text NOT NULL,
	"name" text NOT NULL,
	"created_at" bigint NOT NULL,
	"last_used_at" bigint,
	CONSTRAINT "passkeys_credentialId_unique" UNIQUE("credential_id")
);
--> statement-breakpoint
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
CREATE TABLE "telegram_bots" (
	"id" text PRIMARY KEY NOT NULL,
	"address" text NOT NULL,
	"next_update_id" bigint,
	"holder" text,
	"held_until" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "telegram_pairings" (
	"user_id" text PRIMARY KEY NOT NULL,
	"session_id" text NOT NULL,
	"bot_id" text NOT NULL,
	"code_hash" text NOT NULL,
	"origin" text NOT NULL,
	"account" text,
	"expires_at" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "oauth_clients" (
	"id" text PRIMARY KEY NOT NULL,
	"name" text NOT NULL,
	"redirect_uris" text NOT NULL,
	"expires_at" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "oauth_codes" (
	"id" text PRIMARY KEY NOT NULL,
	"secret_hash" text NOT NULL,
	"client_id" text NOT NULL,
	"redirect_uri" text NOT NULL,
	"challenge" text NOT NULL,
	"session_id" text NOT NULL,
	"label" text NOT NULL,
	"team_id" text,
	"token_expires_at" bigint,
	"expires_at" bigint NOT NULL,
	CONSTRAINT "oauth_codes_secretHash_unique" UNIQUE("secret_hash")
);
--> statement-breakpoint
CREATE TABLE "oauth_grants" (
	"token_id" text PRIMARY KEY NOT NULL,
	"client_id" text NOT NULL,
	"family_hash" text NOT NULL,
	"refresh_hash" text NOT NULL,
	"access_hash" text NOT NULL,
	"issued_at" bigint NOT NULL,
	CONSTRAINT "oauth_grants_familyHash_unique" UNIQUE("family_hash"),
	CONSTRAINT "oauth_grants_accessHash_unique" UNIQUE("access_hash")
);
--> statement-breakpoint
ALTER TABLE "users" ADD COLUMN "identity" text;--> statement-breakpoint
ALTER TABLE "users" ADD COLUMN "passkey_to_sign_in" boolean;--> statement-breakpoint
ALTER TABLE "users" ADD COLUMN "passkey_to_approve" boolean;--> statement-breakpoint
ALTER TABLE "tokens" ADD COLUMN "agent_version" text;--> statement-breakpoint
ALTER TABLE "codes" ADD COLUMN "attempt" text;--> statement-breakpoint
ALTER TABLE "codes" ADD COLUMN "identity" text;--> statement-breakpoint
ALTER TABLE "questions" ADD COLUMN "asked_to" text;--> statement-breakpoint
ALTER TABLE "questions" ADD COLUMN "passed_on_at" bigint;--> statement-breakpoint
ALTER TABLE "questions" ADD COLUMN "approvals" bigint;--> statement-breakpoint
ALTER TABLE "questions" ADD COLUMN "exclude_owner" boolean;--> statement-breakpoint
ALTER TABLE "questions" ADD COLUMN "votes" text;--> statement-breakpoint
ALTER TABLE "questions" ADD COLUMN "likeness" text;--> statement-breakpoint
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
ALTER TABLE "notes" ADD COLUMN "by_link" boolean;--> statement-breakpoint
ALTER TABLE "notes" ADD COLUMN "question_id" text;--> statement-breakpoint
ALTER TABLE "attachments" ADD COLUMN "digest" text;--> statement-breakpoint
ALTER TABLE "attachments" ADD COLUMN "name" text;--> statement-breakpoint
ALTER TABLE "attachments" ADD COLUMN "path" text;--> statement-breakpoint
ALTER TABLE "channels" ADD COLUMN "bot_id" text;--> statement-breakpoint
ALTER TABLE "channels" ADD COLUMN "links_revoked_at" bigint;--> statement-breakpoint
ALTER TABLE "deliveries" ADD COLUMN "released_at" bigint;--> statement-breakpoint
ALTER TABLE "deliveries" ADD COLUMN "tag" text;--> statement-breakpoint
ALTER TABLE "deliveries" ADD COLUMN "granted_at" bigint;--> statement-breakpoint
ALTER TABLE "notification_settings" ADD COLUMN "last_quiet_hours" text;--> statement-breakpoint
ALTER TABLE "escalations" ADD COLUMN "fired" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "passkeys" ADD CONSTRAINT "passkeys_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "former_recipients" ADD CONSTRAINT "former_recipients_question_id_questions_id_fk" FOREIGN KEY ("question_id") REFERENCES "public"."questions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "steps" ADD CONSTRAINT "steps_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "telegram_pairings" ADD CONSTRAINT "telegram_pairings_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "telegram_pairings" ADD CONSTRAINT "telegram_pairings_session_id_sessions_id_fk" FOREIGN KEY ("session_id") REFERENCES "public"."sessions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "telegram_pairings" ADD CONSTRAINT "telegram_pairings_bot_id_telegram_bots_id_fk" FOREIGN KEY ("bot_id") REFERENCES "public"."telegram_bots"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "oauth_codes" ADD CONSTRAINT "oauth_codes_session_id_sessions_id_fk" FOREIGN KEY ("session_id") REFERENCES "public"."sessions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "oauth_codes" ADD CONSTRAINT "oauth_codes_team_id_names_id_fk" FOREIGN KEY ("team_id") REFERENCES "public"."names"("id") ON DELETE set null ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "oauth_grants" ADD CONSTRAINT "oauth_grants_token_id_tokens_id_fk" FOREIGN KEY ("token_id") REFERENCES "public"."tokens"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "passkeys_user" ON "passkeys" USING btree ("user_id");--> statement-breakpoint
CREATE INDEX "steps_updated" ON "steps" USING btree ("updated_at");--> statement-breakpoint
ALTER TABLE "channels" ADD CONSTRAINT "channels_bot_id_telegram_bots_id_fk" FOREIGN KEY ("bot_id") REFERENCES "public"."telegram_bots"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "questions_secret_expiry" ON "questions" USING btree ("expires_at") WHERE answer_secrets is not null;--> statement-breakpoint
CREATE INDEX "questions_likeness" ON "questions" USING btree ("likeness","closed_at") WHERE answer_kind = 'reply';--> statement-breakpoint
CREATE INDEX "runs_lost" ON "runs" USING btree ("lost_at") WHERE lost_at is not null;--> statement-breakpoint
CREATE INDEX "notes_about" ON "notes" USING btree ("question_id","created_at") WHERE about is not null;--> statement-breakpoint
CREATE INDEX "channels_bot" ON "channels" USING btree ("bot_id") WHERE bot_id is not null;--> statement-breakpoint
ALTER TABLE "users" ADD CONSTRAINT "users_identity_unique" UNIQUE("identity");