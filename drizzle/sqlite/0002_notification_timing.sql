ALTER TABLE `channels` ADD `links_revoked_at` integer;--> statement-breakpoint
ALTER TABLE `deliveries` ADD `released_at` integer;--> statement-breakpoint
ALTER TABLE `deliveries` ADD `tag` text;--> statement-breakpoint
ALTER TABLE `notification_settings` ADD `last_quiet_hours` text;