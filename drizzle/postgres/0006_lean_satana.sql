ALTER TABLE "users" ADD COLUMN "former_identity" text;--> statement-breakpoint
ALTER TABLE "questions" ADD COLUMN "withdrawal_cause" text;--> statement-breakpoint
ALTER TABLE "recipients" ADD COLUMN "by_id" text;--> statement-breakpoint
ALTER TABLE "former_recipients" ADD COLUMN "by_id" text;