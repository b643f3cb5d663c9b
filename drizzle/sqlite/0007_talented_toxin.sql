ALTER TABLE `updates` ADD `inbox` text;--> statement-breakpoint
CREATE INDEX `updates_inbox` ON `updates` (`run_id`,`created_at`,`inbox`,`stall`) WHERE inbox is not null;--> statement-breakpoint
CREATE INDEX `updates_final` ON `updates` (`run_id`,`created_at`,`id`,`bytes`) WHERE stall = 'turn_ended';