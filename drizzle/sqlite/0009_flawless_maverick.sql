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