CREATE TABLE "sign_ons" (
	"identity" text PRIMARY KEY NOT NULL,
	"issuer" text NOT NULL,
	"refresh_token" text,
	"expires_at" bigint,
	"check_at" bigint,
	"in_doubt" boolean NOT NULL,
	"refused_at" bigint,
	"updated_at" bigint NOT NULL
);
--> statement-breakpoint
ALTER TABLE "sessions" ADD COLUMN "signed_on_at" bigint;--> statement-breakpoint
CREATE INDEX "sign_ons_check" ON "sign_ons" USING btree ("check_at");--> statement-breakpoint
-- No refresh token was kept for these, and nothing says how their browsers signed in.
UPDATE "sessions" SET "signed_on_at" = floor(extract(epoch FROM now()) * 1000) WHERE "user_id" IN (SELECT "id" FROM "users" WHERE "identity" IS NOT NULL);
