CREATE TABLE `steps` (
	`run_id` text PRIMARY KEY NOT NULL,
	`updated_at` integer NOT NULL,
	`lines` text NOT NULL,
	FOREIGN KEY (`run_id`) REFERENCES `runs`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `steps_updated` ON `steps` (`updated_at`);--> statement-breakpoint
ALTER TABLE `runs` ADD `progress` text;--> statement-breakpoint
ALTER TABLE `runs` ADD `control` text;--> statement-breakpoint
ALTER TABLE `runs` ADD `lost_at` integer;--> statement-breakpoint
CREATE INDEX `runs_lost` ON `runs` (`lost_at`) WHERE lost_at is not null;--> statement-breakpoint
ALTER TABLE `updates` ADD `stall` text;