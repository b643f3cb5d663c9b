ALTER TABLE `deliveries` ADD `audit_id` text;
--> statement-breakpoint
ALTER TABLE `channels` ADD `answering` text;--> statement-breakpoint
-- A config is written by JSON.stringify, so these patterns cannot match inside one of its strings.
UPDATE "channels" SET "answering" = CASE
	WHEN "owner_id" NOT IN (SELECT "id" FROM "users") OR "config" LIKE '%"answerLinks":false%' THEN 'off'
	WHEN "config" NOT LIKE '%"kind":"telegram"%' AND "config" NOT LIKE '%"encryption":{%' AND "config" NOT LIKE '%"answerLinks":true%' THEN 'upgrade'
	WHEN (SELECT "links_revoked_at" FROM "users" WHERE "users"."id" = "channels"."owner_id") > coalesce("channels"."links_revoked_at", "channels"."created_at") THEN 'signed_out'
	ELSE 'on'
END
WHERE "config" LIKE '%"kind":"bark"%' OR "config" LIKE '%"kind":"ntfy"%' OR "config" LIKE '%"kind":"telegram"%';
--> statement-breakpoint
ALTER TABLE `questions` ADD `masked` text;--> statement-breakpoint
ALTER TABLE `questions` ADD `input_erased` integer;--> statement-breakpoint
CREATE INDEX `questions_input_expiry` ON `questions` (`closed_at`) WHERE masked is not null and input_erased is null;
--> statement-breakpoint
CREATE TABLE `sign_ons` (
	`identity` text PRIMARY KEY NOT NULL,
	`issuer` text NOT NULL,
	`refresh_token` text,
	`expires_at` integer,
	`check_at` integer,
	`in_doubt` integer NOT NULL,
	`refused_at` integer,
	`updated_at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `sign_ons_check` ON `sign_ons` (`check_at`);--> statement-breakpoint
ALTER TABLE `sessions` ADD `signed_on_at` integer;--> statement-breakpoint
-- No refresh token was kept for these, and nothing says how their browsers signed in.
UPDATE "sessions" SET "signed_on_at" = unixepoch() * 1000 WHERE "user_id" IN (SELECT "id" FROM "users" WHERE "identity" IS NOT NULL);
--> statement-breakpoint
ALTER TABLE `users` ADD `former_identity` text;--> statement-breakpoint
ALTER TABLE `questions` ADD `withdrawal_cause` text;--> statement-breakpoint
ALTER TABLE `recipients` ADD `by_id` text;--> statement-breakpoint
ALTER TABLE `former_recipients` ADD `by_id` text;
--> statement-breakpoint
ALTER TABLE `updates` ADD `inbox` text;--> statement-breakpoint
CREATE INDEX `updates_inbox` ON `updates` (`run_id`,`created_at`,`inbox`,`stall`) WHERE inbox is not null;--> statement-breakpoint
CREATE INDEX `updates_final` ON `updates` (`run_id`,`created_at`,`id`,`bytes`) WHERE stall = 'turn_ended';
--> statement-breakpoint
ALTER TABLE `runs` ADD `offline_at` integer;
--> statement-breakpoint
CREATE TABLE `presences` (
	`run_id` text PRIMARY KEY NOT NULL,
	`input_at` integer,
	`lag_ms` integer NOT NULL,
	`locked` integer NOT NULL,
	FOREIGN KEY (`run_id`) REFERENCES `runs`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
ALTER TABLE `notification_settings` ADD `at_phone_until` integer;--> statement-breakpoint
ALTER TABLE `notification_settings` ADD `phone_act_at` integer;
--> statement-breakpoint
ALTER TABLE `telegram_bots` ADD `polled_at` integer;--> statement-breakpoint
ALTER TABLE `channels` ADD `poll_failure` text;--> statement-breakpoint
ALTER TABLE `deliveries` ADD `note_id` text;--> statement-breakpoint
ALTER TABLE `deliveries` ADD `ticked` text;--> statement-breakpoint
CREATE UNIQUE INDEX `deliveries_note` ON `deliveries` (`note_id`) WHERE note_id is not null;
--> statement-breakpoint
CREATE TABLE `machines` (
	`id` text PRIMARY KEY NOT NULL,
	`user_id` text NOT NULL,
	`token_id` text NOT NULL,
	`name` text NOT NULL,
	`folders` text NOT NULL,
	`clients` text NOT NULL,
	`seen_at` integer NOT NULL,
	`online_until` integer,
	`heartbeat_id` text NOT NULL,
	FOREIGN KEY (`user_id`) REFERENCES `users`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`token_id`) REFERENCES `tokens`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `machines_user` ON `machines` (`user_id`);--> statement-breakpoint
CREATE TABLE `launches` (
	`id` text PRIMARY KEY NOT NULL,
	`user_id` text NOT NULL,
	`machine_id` text NOT NULL,
	`kind` text NOT NULL,
	`state` text NOT NULL,
	`created_at` integer NOT NULL,
	`idempotency_key` text,
	`fingerprint` text,
	`taker` text,
	`run_id` text,
	`folder` text,
	`client` text,
	`worktree` integer NOT NULL,
	`terminal` text,
	`cause` text,
	`error` text,
	`prompt` text,
	FOREIGN KEY (`user_id`) REFERENCES `users`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `launches_user` ON `launches` (`user_id`,`created_at`);--> statement-breakpoint
CREATE INDEX `launches_run` ON `launches` (`run_id`);--> statement-breakpoint
CREATE INDEX `launches_requested` ON `launches` (`machine_id`) WHERE state = 'requested';--> statement-breakpoint
CREATE UNIQUE INDEX `launches_idempotency` ON `launches` (`user_id`,`idempotency_key`);
--> statement-breakpoint
CREATE TABLE `change_requests` (
	`id` text PRIMARY KEY NOT NULL,
	`run_id` text NOT NULL,
	`machine_id` text,
	`since` text NOT NULL,
	`created_at` integer NOT NULL,
	`reply` text,
	FOREIGN KEY (`run_id`) REFERENCES `runs`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `change_requests_run` ON `change_requests` (`run_id`);--> statement-breakpoint
ALTER TABLE `updates` ADD `changes` text;
--> statement-breakpoint
-- The rest is written by hand: drizzle-kit knows neither triggers nor these indexes. See apps/relay/src/db/search-index.ts.
CREATE TABLE search_queue (number integer PRIMARY KEY, id text NOT NULL);
--> statement-breakpoint
CREATE TABLE search_entries (number integer PRIMARY KEY, id text UNIQUE, size integer NOT NULL, terms text NOT NULL);
--> statement-breakpoint
CREATE VIRTUAL TABLE search_index USING fts5 (
  terms, content = search_entries, content_rowid = number, tokenize = ascii, detail = none, columnsize = 0
);
--> statement-breakpoint
-- Otherwise the index only marks an entry as deleted, and keeps its terms.
INSERT INTO search_index (search_index, rank) VALUES ('secure-delete', 1);
--> statement-breakpoint
CREATE TRIGGER search_entry_added AFTER INSERT ON search_entries BEGIN
  INSERT INTO search_index (rowid, terms) VALUES (new.number, new.terms);
END;
--> statement-breakpoint
CREATE TRIGGER search_entry_changed AFTER UPDATE OF terms ON search_entries BEGIN
  INSERT INTO search_index (search_index, rowid, terms) VALUES ('delete', old.number, old.terms);
  INSERT INTO search_index (rowid, terms) VALUES (new.number, new.terms);
END;
--> statement-breakpoint
CREATE TRIGGER search_entry_deleted AFTER DELETE ON search_entries BEGIN
  INSERT INTO search_index (search_index, rowid, terms) VALUES ('delete', old.number, old.terms);
END;
--> statement-breakpoint
CREATE TRIGGER search_question_added AFTER INSERT ON questions WHEN new.state <> 'open' BEGIN
  INSERT INTO search_queue (id) VALUES (new.id);
END;
--> statement-breakpoint
CREATE TRIGGER search_question_changed AFTER UPDATE OF
  state, owner_id, routed, label, project, owner, run, answered_by, title, options, fields,
  answer_values, answer_text, answer_comments, fingerprint, attachments, answer_attachments, message, masked
ON questions WHEN new.state <> 'open' BEGIN
  INSERT INTO search_queue (id) VALUES (new.id);
END;
--> statement-breakpoint
CREATE TRIGGER search_question_deleted AFTER DELETE ON questions WHEN old.state <> 'open' BEGIN
  UPDATE search_entries SET id = NULL WHERE id = old.id;
END;
--> statement-breakpoint
CREATE TRIGGER search_report_added AFTER INSERT ON updates WHEN new.stall = 'turn_ended' BEGIN
  INSERT INTO search_queue (id) VALUES (new.id);
END;
--> statement-breakpoint
CREATE TRIGGER search_report_deleted AFTER DELETE ON updates WHEN old.stall = 'turn_ended' BEGIN
  UPDATE search_entries SET id = NULL WHERE id = old.id;
END;
--> statement-breakpoint
CREATE TRIGGER search_run_changed AFTER UPDATE OF context ON runs WHEN new.context <> old.context AND (
  (new.context ->> 'project') IS DISTINCT FROM (old.context ->> 'project')
  OR (new.context ->> 'branch') IS DISTINCT FROM (old.context ->> 'branch')
  OR (new.context ->> 'host') IS DISTINCT FROM (old.context ->> 'host')
) BEGIN
  INSERT INTO search_queue (id) SELECT id FROM updates WHERE run_id = new.id AND stall = 'turn_ended';
END;
--> statement-breakpoint
INSERT INTO search_queue (id) SELECT id FROM questions WHERE state <> 'open';
--> statement-breakpoint
INSERT INTO search_queue (id) SELECT id FROM updates WHERE stall = 'turn_ended';
