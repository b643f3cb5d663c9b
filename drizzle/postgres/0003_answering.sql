ALTER TABLE "channels" ADD COLUMN "answering" text;--> statement-breakpoint
-- A config is written by JSON.stringify, so these patterns cannot match inside one of its strings.
UPDATE "channels" SET "answering" = CASE
	WHEN "owner_id" NOT IN (SELECT "id" FROM "users") OR "config" LIKE '%"answerLinks":false%' THEN 'off'
	WHEN "config" NOT LIKE '%"kind":"telegram"%' AND "config" NOT LIKE '%"encryption":{%' AND "config" NOT LIKE '%"answerLinks":true%' THEN 'upgrade'
	WHEN (SELECT "links_revoked_at" FROM "users" WHERE "users"."id" = "channels"."owner_id") > coalesce("channels"."links_revoked_at", "channels"."created_at") THEN 'signed_out'
	ELSE 'on'
END
WHERE "config" LIKE '%"kind":"bark"%' OR "config" LIKE '%"kind":"ntfy"%' OR "config" LIKE '%"kind":"telegram"%';
