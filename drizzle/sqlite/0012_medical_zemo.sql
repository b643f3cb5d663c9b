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