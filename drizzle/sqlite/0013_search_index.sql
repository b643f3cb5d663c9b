-- Written by hand, since drizzle-kit knows neither triggers nor these indexes. See apps/relay/src/db/search-index.ts.
CREATE TABLE search_queue (number integer PRIMARY KEY, id text NOT NULL);
--> statement-breakpoint
CREATE TABLE search_entries (number integer PRIMARY KEY, id text UNIQUE, size integer NOT NULL, terms text NOT NULL);
--> statement-breakpoint
CREATE VIRTUAL TABLE search_index USING fts5 (
  terms, content = search_entries, content_rowid = number, tokenize = ascii, detail = none, columnsize = 0
);
--> statement-breakpoint
-- Otherwise the index only marks an entry as deleted, and keeps its terms.
INSERT INTO search_index (search_index, rank) VALUES ('secure-delete', 1);
--> statement-breakpoint
CREATE TRIGGER search_entry_added AFTER INSERT ON search_entries BEGIN
  INSERT INTO search_index (rowid, terms) VALUES (new.number, new.terms);
END;
--> statement-breakpoint
CREATE TRIGGER search_entry_changed AFTER UPDATE OF terms ON search_entries BEGIN
  INSERT INTO search_index (search_index, rowid, terms) VALUES ('delete', old.number, old.terms);
  INSERT INTO search_index (rowid, terms) VALUES (new.number, new.terms);
END;
--> statement-breakpoint
CREATE TRIGGER search_entry_deleted AFTER DELETE ON search_entries BEGIN
  INSERT INTO search_index (search_index, rowid, terms) VALUES ('delete', old.number, old.terms);
END;
--> statement-breakpoint
CREATE TRIGGER search_question_added AFTER INSERT ON questions WHEN new.state <> 'open' BEGIN
  INSERT INTO search_queue (id) VALUES (new.id);
END;
--> statement-breakpoint
CREATE TRIGGER search_question_changed AFTER UPDATE OF
  state, owner_id, routed, label, project, owner, run, answered_by, title, options, fields,
  answer_values, answer_text, answer_comments, fingerprint, attachments, answer_attachments, message, masked
ON questions WHEN new.state <> 'open' BEGIN
  INSERT INTO search_queue (id) VALUES (new.id);
END;
--> statement-breakpoint
CREATE TRIGGER search_question_deleted AFTER DELETE ON questions WHEN old.state <> 'open' BEGIN
  UPDATE search_entries SET id = NULL WHERE id = old.id;
END;
--> statement-breakpoint
CREATE TRIGGER search_report_added AFTER INSERT ON updates WHEN new.stall = 'turn_ended' BEGIN
  INSERT INTO search_queue (id) VALUES (new.id);
END;
--> statement-breakpoint
CREATE TRIGGER search_report_deleted AFTER DELETE ON updates WHEN old.stall = 'turn_ended' BEGIN
  UPDATE search_entries SET id = NULL WHERE id = old.id;
END;
--> statement-breakpoint
CREATE TRIGGER search_run_changed AFTER UPDATE OF context ON runs WHEN new.context <> old.context AND (
  (new.context ->> 'project') IS DISTINCT FROM (old.context ->> 'project')
  OR (new.context ->> 'branch') IS DISTINCT FROM (old.context ->> 'branch')
  OR (new.context ->> 'host') IS DISTINCT FROM (old.context ->> 'host')
) BEGIN
  INSERT INTO search_queue (id) SELECT id FROM updates WHERE run_id = new.id AND stall = 'turn_ended';
END;
--> statement-breakpoint
INSERT INTO search_queue (id) SELECT id FROM questions WHERE state <> 'open';
--> statement-breakpoint
INSERT INTO search_queue (id) SELECT id FROM updates WHERE stall = 'turn_ended';
