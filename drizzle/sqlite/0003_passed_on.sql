ALTER TABLE `questions` ADD `passed_on_at` integer;--> statement-breakpoint
ALTER TABLE `notes` ADD `passed_on_at` integer;