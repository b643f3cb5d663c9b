-- Written by hand, since drizzle-kit knows neither triggers nor these indexes. See apps/relay/src/db/search-index.ts.
CREATE TABLE search_queue (number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, id text NOT NULL);
--> statement-breakpoint
CREATE TABLE search_entries (
  number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, id text UNIQUE, size bigint NOT NULL, terms tsvector NOT NULL
);
--> statement-breakpoint
-- With fastupdate, each search would also read a list of the latest entries, of up to 4 MB.
CREATE INDEX search_index ON search_entries USING gin (terms) WITH (fastupdate = off);
--> statement-breakpoint
CREATE FUNCTION search_changed() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
  INSERT INTO search_queue (id) VALUES (new.id);
  RETURN NULL;
END $$;
--> statement-breakpoint
CREATE FUNCTION search_deleted() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
  UPDATE search_entries SET id = NULL WHERE id = old.id;
  -- A replica may be storing its entry at this moment, unseen by the line above.
  INSERT INTO search_queue (id) VALUES (old.id);
  RETURN NULL;
END $$;
--> statement-breakpoint
CREATE FUNCTION search_run_changed() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
  INSERT INTO search_queue (id) SELECT id FROM updates WHERE run_id = new.id AND stall = 'turn_ended';
  RETURN NULL;
END $$;
--> statement-breakpoint
CREATE TRIGGER search_question_added AFTER INSERT ON questions
FOR EACH ROW WHEN (new.state <> 'open') EXECUTE FUNCTION search_changed();
--> statement-breakpoint
CREATE TRIGGER search_question_changed AFTER UPDATE OF
  state, owner_id, routed, label, project, owner, run, answered_by, title, options, fields,
  answer_values, answer_text, answer_comments, fingerprint, attachments, answer_attachments, message, masked
ON questions
FOR EACH ROW WHEN (new.state <> 'open') EXECUTE FUNCTION search_changed();
--> statement-breakpoint
CREATE TRIGGER search_question_deleted AFTER DELETE ON questions
FOR EACH ROW WHEN (old.state <> 'open') EXECUTE FUNCTION search_deleted();
--> statement-breakpoint
CREATE TRIGGER search_report_added AFTER INSERT ON updates
FOR EACH ROW WHEN (new.stall = 'turn_ended') EXECUTE FUNCTION search_changed();
--> statement-breakpoint
CREATE TRIGGER search_report_deleted AFTER DELETE ON updates
FOR EACH ROW WHEN (old.stall = 'turn_ended') EXECUTE FUNCTION search_deleted();
--> statement-breakpoint
CREATE TRIGGER search_run_changed AFTER UPDATE OF context ON runs
FOR EACH ROW WHEN (new.context <> old.context AND (
  (new.context::json ->> 'project') IS DISTINCT FROM (old.context::json ->> 'project')
  OR (new.context::json ->> 'branch') IS DISTINCT FROM (old.context::json ->> 'branch')
  OR (new.context::json ->> 'host') IS DISTINCT FROM (old.context::json ->> 'host')
)) EXECUTE FUNCTION search_run_changed();
--> statement-breakpoint
INSERT INTO search_queue (id) SELECT id FROM questions WHERE state <> 'open';
--> statement-breakpoint
INSERT INTO search_queue (id) SELECT id FROM updates WHERE stall = 'turn_ended';
