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