ALTER TABLE `questions` ADD `masked` text;--> statement-breakpoint
ALTER TABLE `questions` ADD `input_erased` integer;--> statement-breakpoint
CREATE INDEX `questions_input_expiry` ON `questions` (`closed_at`) WHERE masked is not null and input_erased is null;