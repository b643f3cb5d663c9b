CREATE TABLE "former_recipients" (
	"question_id" text NOT NULL,
	"recipient_id" text NOT NULL,
	"created_at" bigint NOT NULL,
	"name" text NOT NULL,
	"kind" text NOT NULL,
	"reason" text NOT NULL,
	"by" text,
	"returned" text,
	"comment" text,
	CONSTRAINT "former_recipients_question_id_created_at_recipient_id_pk" PRIMARY KEY("question_id","created_at","recipient_id")
);
--> statement-breakpoint
ALTER TABLE "recipients" ADD COLUMN "returned" text;--> statement-breakpoint
ALTER TABLE "escalations" ADD COLUMN "fired" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "former_recipients" ADD CONSTRAINT "former_recipients_question_id_questions_id_fk" FOREIGN KEY ("question_id") REFERENCES "public"."questions"("id") ON DELETE cascade ON UPDATE no action;