ALTER TABLE `telegram_bots` ADD `polled_at` integer;--> statement-breakpoint
ALTER TABLE `channels` ADD `poll_failure` text;--> statement-breakpoint
ALTER TABLE `deliveries` ADD `note_id` text;--> statement-breakpoint
ALTER TABLE `deliveries` ADD `ticked` text;--> statement-breakpoint
CREATE UNIQUE INDEX `deliveries_note` ON `deliveries` (`note_id`) WHERE note_id is not null;