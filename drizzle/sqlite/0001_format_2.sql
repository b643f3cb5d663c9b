CREATE TABLE `passkeys` (
	`id` text PRIMARY KEY NOT NULL,
	`user_id` text NOT NULL,
	`credential_id` text NOT NULL,
	`public_key` text NOT NULL,
	`counter` integer NOT NULL,
	`origin` text NOT NULL,
	`name` text NOT NULL,
	`created_at` integer NOT NULL,
	`last_used_at` integer,
	FOREIGN KEY (`user_id`) REFERENCES `users`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `passkeys_credentialId_unique` ON `passkeys` (`credential_id`);--> statement-breakpoint
CREATE INDEX `passkeys_user` ON `passkeys` (`user_id`);--> statement-breakpoint
CREATE TABLE `former_recipients` (
	`question_id` text NOT NULL,
	`recipient_id` text NOT NULL,
	`created_at` integer NOT NULL,
	`name` text NOT NULL,
	`kind` text NOT NULL,
	`reason` text NOT NULL,
	`by` text,
	`returned` text,
	`comment` text,
	PRIMARY KEY(`question_id`, `created_at`, `recipient_id`),
	FOREIGN KEY (`question_id`) REFERENCES `questions`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `steps` (
	`run_id` text PRIMARY KEY NOT NULL,
	`updated_at` integer NOT NULL,
	`lines` text NOT NULL,
	FOREIGN KEY (`run_id`) REFERENCES `runs`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `steps_updated` ON `steps` (`updated_at`);--> statement-breakpoint
CREATE TABLE `telegram_bots` (
	`id` text PRIMARY KEY NOT NULL,
	`address` text NOT NULL,
	`next_update_id` integer,
	`holder` text,
	`held_until` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `telegram_pairings` (
	`user_id` text PRIMARY KEY NOT NULL,
	`session_id` text NOT NULL,
	`bot_id` text NOT NULL,
	`code_hash` text NOT NULL,
	`origin` text NOT NULL,
	`account` text,
	`expires_at` integer NOT NULL,
	FOREIGN KEY (`user_id`) REFERENCES `users`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`session_id`) REFERENCES `sessions`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`bot_id`) REFERENCES `telegram_bots`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE TABLE `oauth_clients` (
	`id` text PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`redirect_uris` text NOT NULL,
	`expires_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `oauth_codes` (
	`id` text PRIMARY KEY NOT NULL,
	`secret_hash` text NOT NULL,
	`client_id` text NOT NULL,
	`redirect_uri` text NOT NULL,
	`challenge` text NOT NULL,
	`session_id` text NOT NULL,
	`label` text NOT NULL,
	`team_id` text,
	`token_expires_at` integer,
	`expires_at` integer NOT NULL,
	FOREIGN KEY (`session_id`) REFERENCES `sessions`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`team_id`) REFERENCES `names`(`id`) ON UPDATE no action ON DELETE set null
);
--> statement-breakpoint
CREATE UNIQUE INDEX `oauth_codes_secretHash_unique` ON `oauth_codes` (`secret_hash`);--> statement-breakpoint
CREATE TABLE `oauth_grants` (
	`token_id` text PRIMARY KEY NOT NULL,
	`client_id` text NOT NULL,
	`family_hash` text NOT NULL,
	`refresh_hash` text NOT NULL,
	`access_hash` text NOT NULL,
	`issued_at` integer NOT NULL,
	FOREIGN KEY (`token_id`) REFERENCES `tokens`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `oauth_grants_familyHash_unique` ON `oauth_grants` (`family_hash`);--> statement-breakpoint
CREATE UNIQUE INDEX `oauth_grants_accessHash_unique` ON `oauth_grants` (`access_hash`);--> statement-breakpoint
ALTER TABLE `users` ADD `identity` text;--> statement-breakpoint
ALTER TABLE `users` ADD `passkey_to_sign_in` integer;--> statement-breakpoint
ALTER TABLE `users` ADD `passkey_to_approve` integer;--> statement-breakpoint
CREATE UNIQUE INDEX `users_identity_unique` ON `users` (`identity`);--> statement-breakpoint
ALTER TABLE `tokens` ADD `agent_version` text;--> statement-breakpoint
ALTER TABLE `codes` ADD `attempt` text;--> statement-breakpoint
ALTER TABLE `codes` ADD `identity` text;--> statement-breakpoint
ALTER TABLE `questions` ADD `asked_to` text;--> statement-breakpoint
ALTER TABLE `questions` ADD `passed_on_at` integer;--> statement-breakpoint
ALTER TABLE `questions` ADD `approvals` integer;--> statement-breakpoint
ALTER TABLE `questions` ADD `exclude_owner` integer;--> statement-breakpoint
ALTER TABLE `questions` ADD `votes` text;--> statement-breakpoint
ALTER TABLE `questions` ADD `likeness` text;--> statement-breakpoint
ALTER TABLE `questions` ADD `several_on_request` integer;--> statement-breakpoint
ALTER TABLE `questions` ADD `answer_comments` text;--> statement-breakpoint
ALTER TABLE `questions` ADD `fields` text;--> statement-breakpoint
ALTER TABLE `questions` ADD `answer_values` text;--> statement-breakpoint
ALTER TABLE `questions` ADD `answer_secrets` text;--> statement-breakpoint
ALTER TABLE `questions` ADD `permission` text;--> statement-breakpoint
CREATE INDEX `questions_secret_expiry` ON `questions` (`expires_at`) WHERE answer_secrets is not null;--> statement-breakpoint
CREATE INDEX `questions_likeness` ON `questions` (`likeness`,`closed_at`) WHERE answer_kind = 'reply';--> statement-breakpoint
ALTER TABLE `recipients` ADD `returned` text;--> statement-breakpoint
ALTER TABLE `runs` ADD `progress` text;--> statement-breakpoint
ALTER TABLE `runs` ADD `control` text;--> statement-breakpoint
ALTER TABLE `runs` ADD `lost_at` integer;--> statement-breakpoint
CREATE INDEX `runs_lost` ON `runs` (`lost_at`) WHERE lost_at is not null;--> statement-breakpoint
ALTER TABLE `updates` ADD `stall` text;--> statement-breakpoint
ALTER TABLE `notes` ADD `passed_on_at` integer;--> statement-breakpoint
ALTER TABLE `notes` ADD `by_link` integer;--> statement-breakpoint
ALTER TABLE `notes` ADD `question_id` text;--> statement-breakpoint
CREATE INDEX `notes_about` ON `notes` (`question_id`,`created_at`) WHERE about is not null;--> statement-breakpoint
ALTER TABLE `attachments` ADD `digest` text;--> statement-breakpoint
ALTER TABLE `attachments` ADD `name` text;--> statement-breakpoint
ALTER TABLE `attachments` ADD `path` text;--> statement-breakpoint
ALTER TABLE `channels` ADD `bot_id` text REFERENCES telegram_bots(id);--> statement-breakpoint
ALTER TABLE `channels` ADD `links_revoked_at` integer;--> statement-breakpoint
CREATE INDEX `channels_bot` ON `channels` (`bot_id`) WHERE bot_id is not null;--> statement-breakpoint
ALTER TABLE `deliveries` ADD `released_at` integer;--> statement-breakpoint
ALTER TABLE `deliveries` ADD `tag` text;--> statement-breakpoint
ALTER TABLE `deliveries` ADD `granted_at` integer;--> statement-breakpoint
ALTER TABLE `notification_settings` ADD `last_quiet_hours` text;--> statement-breakpoint
ALTER TABLE `escalations` ADD `fired` integer DEFAULT false NOT NULL;