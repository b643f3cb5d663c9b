CREATE TABLE `sign_ons` (
	`identity` text PRIMARY KEY NOT NULL,
	`issuer` text NOT NULL,
	`refresh_token` text,
	`expires_at` integer,
	`check_at` integer,
	`in_doubt` integer NOT NULL,
	`refused_at` integer,
	`updated_at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `sign_ons_check` ON `sign_ons` (`check_at`);--> statement-breakpoint
ALTER TABLE `sessions` ADD `signed_on_at` integer;--> statement-breakpoint
-- No refresh token was kept for these, and nothing says how their browsers signed in.
UPDATE "sessions" SET "signed_on_at" = unixepoch() * 1000 WHERE "user_id" IN (SELECT "id" FROM "users" WHERE "identity" IS NOT NULL);
