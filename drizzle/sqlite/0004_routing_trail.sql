CREATE TABLE `former_recipients` (
	`question_id` text NOT NULL,
	`recipient_id` text NOT NULL,
	`created_at` integer NOT NULL,
	`name` text NOT NULL,
	`kind` text NOT NULL,
	`reason` text NOT NULL,
	`by` text,
	`returned` text,
	`comment` text,
	PRIMARY KEY(`question_id`, `created_at`, `recipient_id`),
	FOREIGN KEY (`question_id`) REFERENCES `questions`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
ALTER TABLE `recipients` ADD `returned` text;--> statement-breakpoint
ALTER TABLE `escalations` ADD `fired` integer DEFAULT false NOT NULL;