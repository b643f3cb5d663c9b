ALTER TABLE `questions` ADD `asked_to` text;--> statement-breakpoint
ALTER TABLE `notes` ADD `question_id` text;--> statement-breakpoint
CREATE INDEX `notes_about` ON `notes` (`question_id`,`created_at`) WHERE about is not null;--> statement-breakpoint
ALTER TABLE `attachments` ADD `digest` text;