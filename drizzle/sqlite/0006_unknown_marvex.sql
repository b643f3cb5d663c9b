ALTER TABLE `users` ADD `former_identity` text;--> statement-breakpoint
ALTER TABLE `questions` ADD `withdrawal_cause` text;--> statement-breakpoint
ALTER TABLE `recipients` ADD `by_id` text;--> statement-breakpoint
ALTER TABLE `former_recipients` ADD `by_id` text;