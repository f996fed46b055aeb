"""The store's format. Its version is the number of migrations run. Never edit a released one."""

MIGRATIONS = [
    """
    CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

    CREATE TABLE lessons (
        key BLOB NOT NULL UNIQUE,
        spam INTEGER NOT NULL,
        folder TEXT,
        source TEXT NOT NULL,
        date REAL NOT NULL,
        weight INTEGER NOT NULL,
        sender TEXT NOT NULL,
        subject TEXT NOT NULL,
        features BLOB NOT NULL  -- little-endian uint32; last, so that other columns read quickly
    );
    CREATE INDEX weighed ON lessons (weight, spam);
    CREATE INDEX dragged_senders ON lessons (sender, spam) WHERE source = 'drag';

    -- What the lessons with weight add up to. Only a cache, which any change to them empties.
    CREATE TABLE counts (type TEXT NOT NULL, counts BLOB NOT NULL);
    CREATE TRIGGER added AFTER INSERT ON lessons WHEN new.weight BEGIN DELETE FROM counts; END;
    CREATE TRIGGER removed AFTER DELETE ON lessons WHEN old.weight BEGIN DELETE FROM counts; END;
    CREATE TRIGGER reweighed AFTER UPDATE OF spam, weight, features ON lessons
        BEGIN DELETE FROM counts; END;

    -- A folder that is renamed or renumbered gets a new row, and the old one is marked gone.
    CREATE TABLE folders (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL,
        path TEXT NOT NULL,
        role TEXT NOT NULL,
        uidvalidity INTEGER NOT NULL,
        uidnext INTEGER NOT NULL DEFAULT 1,
        messages INTEGER NOT NULL DEFAULT 0,
        modseq INTEGER NOT NULL DEFAULT 0,
        first_uidnext INTEGER NOT NULL,
        gone REAL,
        renumbered INTEGER NOT NULL,
        seeded INTEGER NOT NULL DEFAULT 0
    );

    CREATE TABLE copies (
        folder INTEGER NOT NULL,
        uid INTEGER NOT NULL,
        message INTEGER,  -- NULL until its headers have been read
        flags INTEGER NOT NULL DEFAULT 0,
        appeared REAL NOT NULL,
        PRIMARY KEY (folder, uid)
    ) WITHOUT ROWID;
    CREATE INDEX copies_of ON copies (message, folder, appeared);

    CREATE TABLE messages (
        id INTEGER PRIMARY KEY,
        key BLOB NOT NULL UNIQUE,
        message_id INTEGER,  -- a hash
        arrived REAL NOT NULL,
        late INTEGER NOT NULL,
        place INTEGER,
        placed_by TEXT NOT NULL DEFAULT 'history',
        flags INTEGER NOT NULL DEFAULT 0,
        waiting INTEGER NOT NULL DEFAULT 0,
        resting_since REAL,
        acts INTEGER NOT NULL DEFAULT 0,
        agreed INTEGER NOT NULL DEFAULT 0,
        forgotten INTEGER NOT NULL DEFAULT 0,
        changed INTEGER NOT NULL DEFAULT 1,
        vanished REAL
    );
    CREATE INDEX messages_by_id ON messages (message_id);
    CREATE INDEX changed ON messages (id) WHERE changed;
    CREATE INDEX waiting ON messages (id) WHERE waiting;
    CREATE INDEX resting ON messages (resting_since) WHERE resting_since IS NOT NULL;
    CREATE INDEX vanished ON messages (vanished) WHERE vanished IS NOT NULL;

    CREATE TABLE moves (
        message INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
        uid INTEGER NOT NULL,
        outcome TEXT NOT NULL,
        path TEXT NOT NULL,
        event INTEGER NOT NULL,
        failures INTEGER NOT NULL,
        target INTEGER,  -- this and the rest are NULL until it is attempted
        uidnext INTEGER,
        accepted INTEGER,
        missed INTEGER,
        overdue INTEGER
    );

    CREATE TABLE sent (message_id INTEGER PRIMARY KEY);
    CREATE TABLE own_addresses (address TEXT PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE correspondents (
        address TEXT PRIMARY KEY,
        written REAL NOT NULL,
        trusted INTEGER NOT NULL
    ) WITHOUT ROWID;

    CREATE TABLE events (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        time REAL NOT NULL,
        action TEXT NOT NULL,
        key BLOB NOT NULL,
        sender TEXT NOT NULL,
        subject TEXT NOT NULL,
        folder TEXT NOT NULL,
        reason TEXT NOT NULL,
        outcome TEXT,
        score REAL,
        folder_odds TEXT NOT NULL,
        corrected INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX events_of ON events (key);
    """,
    """
    CREATE TABLE mail_from (
        name INTEGER NOT NULL,  -- a hash
        arrived REAL NOT NULL,
        message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
        verifier TEXT NOT NULL,
        PRIMARY KEY (name, arrived, message)
    ) WITHOUT ROWID;
    CREATE INDEX senders_of ON mail_from (message);

    CREATE TABLE senders (
        hash INTEGER PRIMARY KEY,
        sender TEXT NOT NULL,
        label TEXT NOT NULL,
        is_mailing INTEGER NOT NULL,
        arrived REAL NOT NULL,
        headers BLOB NOT NULL
    );
    CREATE INDEX labels ON senders (label);
    CREATE INDEX newest_senders ON senders (arrived, is_mailing);

    CREATE TABLE settled (
        id INTEGER PRIMARY KEY,
        name INTEGER NOT NULL,  -- a hash
        key BLOB NOT NULL,  -- of the message that was dragged
        label TEXT NOT NULL,
        role TEXT NOT NULL,
        path TEXT NOT NULL,
        by_machine INTEGER NOT NULL,
        proof TEXT NOT NULL
    );
    CREATE INDEX settled_names ON settled (name);
    CREATE INDEX settled_by ON settled (key);

    CREATE TABLE to_file (
        message INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
        path TEXT,  -- NULL until it has been judged
        read_since REAL
    );

    ALTER TABLE events ADD rule TEXT;
    ALTER TABLE events ADD odds REAL;

    CREATE TABLE to_reread (message INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE);
    INSERT INTO to_reread SELECT id FROM messages;

    ALTER TABLE correspondents ADD junked_thread TEXT NOT NULL DEFAULT '[]';
    -- Where two spellings become one, the one that was written to last stands.
    REPLACE INTO correspondents SELECT canonical(address), written, trusted, junked_thread
        FROM correspondents ORDER BY written;
    DELETE FROM correspondents WHERE address != canonical(address);

    UPDATE OR REPLACE own_addresses SET address = canonical(address);
    -- Format 1 took the organiser of a forwarded invitation for the owner. Sent is read again.
    DELETE FROM own_addresses WHERE address IN (SELECT address FROM correspondents);

    CREATE INDEX spams ON lessons (spam) WHERE spam = 1;
    CREATE INDEX unread ON lessons (source) WHERE source = 'unread';

    -- An index of the first spam lessons. Only a cache, which a change to any of them empties.
    CREATE TABLE examples (spams INTEGER NOT NULL, sizes BLOB NOT NULL, postings BLOB NOT NULL);
    CREATE TRIGGER spam_removed AFTER DELETE ON lessons WHEN old.spam
        BEGIN DELETE FROM examples; END;
    CREATE TRIGGER spam_changed AFTER UPDATE OF spam, features ON lessons
        BEGIN DELETE FROM examples; END;

    ALTER TABLE messages ADD COLUMN phase TEXT NOT NULL DEFAULT 'unplaced';
    UPDATE messages SET phase = CASE
        WHEN id IN (SELECT message FROM moves WHERE outcome = 'good' AND path = 'INBOX')
            THEN 'undoing'
        WHEN id IN (SELECT message FROM moves) THEN 'moving'
        WHEN waiting THEN 'to judge'
        WHEN resting_since IS NOT NULL THEN 'resting'
        ELSE 'done'
    END WHERE place IS NOT NULL;
    UPDATE messages SET resting_since = NULL WHERE resting_since NOT NULL AND phase != 'resting';
    DROP INDEX waiting;
    ALTER TABLE messages DROP COLUMN waiting;
    CREATE INDEX to_judge ON messages (id) WHERE phase = 'to judge';

    ALTER TABLE messages ADD COLUMN before TEXT;
    ALTER TABLE messages ADD COLUMN resent_uid INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE messages ADD COLUMN gist INTEGER;
    CREATE INDEX gists ON messages (gist);

    ALTER TABLE moves RENAME TO old_moves;
    CREATE TABLE moves (
        message INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
        uid INTEGER NOT NULL,
        outcome TEXT NOT NULL,
        path TEXT NOT NULL,
        event INTEGER NOT NULL,
        failures INTEGER NOT NULL,
        unanswered INTEGER NOT NULL DEFAULT 0,
        target INTEGER,  -- this and the rest count only once it is attempted
        uidnext INTEGER,
        stage TEXT,
        taken INTEGER,
        copy_uid INTEGER DEFAULT 0,
        source_taken INTEGER DEFAULT 1,  -- so that no copy of an earlier attempt is withdrawn
        since REAL DEFAULT 0
    );
    INSERT INTO moves (message, uid, outcome, path, event, failures, target, uidnext, stage, taken)
    SELECT message, uid, outcome, path, event, failures, target, uidnext,
        CASE
            WHEN overdue THEN 'overdue'
            WHEN accepted THEN 'accepted'
            WHEN missed THEN 'refused'
            ELSE 'sent'
        END,
        accepted AND NOT missed
    FROM old_moves;
    DROP TABLE old_moves;

    -- An index of the filed lessons, and the lessons that have changed since. Only a cache.
    CREATE TABLE filing (
        scope TEXT NOT NULL,
        folders TEXT NOT NULL,
        lessons BLOB NOT NULL,
        postings BLOB NOT NULL
    );
    CREATE TABLE filing_changes (key BLOB NOT NULL);
    CREATE TRIGGER filed AFTER INSERT ON lessons WHEN new.folder IS NOT NULL
        BEGIN INSERT INTO filing_changes SELECT new.key FROM filing; END;
    CREATE TRIGGER unfiled AFTER DELETE ON lessons WHEN old.folder IS NOT NULL
        BEGIN INSERT INTO filing_changes SELECT old.key FROM filing; END;
    CREATE TRIGGER refiled AFTER UPDATE OF key, spam, folder, source, date, features ON lessons
        BEGIN INSERT INTO filing_changes SELECT old.key FROM filing
            UNION SELECT new.key FROM filing; END;
    """,
    """
    -- What became of each message, as evidence about its sender. Flags: 7 is any sign of reading.
    ALTER TABLE messages ADD COLUMN fate TEXT NOT NULL DEFAULT 'untold';
    UPDATE messages SET fate = CASE
        WHEN role = 'spam' THEN iif(placed_by = 'sorter', 'doubted', 'junked')
        WHEN role = 'bulk' THEN iif(is_read, 'put off', 'ignored')
        WHEN role NOT IN ('inbox', 'file_into', 'kept', 'all mail') THEN 'untold'
        WHEN is_read THEN 'read'
        WHEN role = 'inbox' OR placed_by IN ('delivery', 'sorter') THEN 'waiting'
        ELSE 'shelved'
    END FROM (
        SELECT messages.id AS message, role, messages.flags & 7 OR EXISTS (
            SELECT 1 FROM copies WHERE copies.message = messages.id AND copies.flags & 7
        ) AS is_read FROM messages JOIN folders ON folders.id = place
    ) WHERE message = id;

    CREATE TABLE forms (
        message INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
        kind TEXT,  -- NULL until its body has been read
        unsubscribe INTEGER NOT NULL,
        subject BLOB NOT NULL,  -- sorted hashes of words, as little-endian uint32
        opening BLOB NOT NULL
    );
    INSERT OR IGNORE INTO forms
        SELECT message, NULL, 1, x'', x'' FROM mail_from JOIN senders ON hash = name
        WHERE is_mailing;
    ALTER TABLE mail_from RENAME COLUMN verifier TO proof;

    -- There is a sample for each narrowest name, and `main` is the name that it is counted under.
    DROP INDEX newest_senders;
    DROP INDEX labels;
    ALTER TABLE senders DROP COLUMN is_mailing;
    ALTER TABLE senders DROP COLUMN sender;
    ALTER TABLE senders ADD COLUMN main INTEGER NOT NULL DEFAULT 0;
    UPDATE senders SET main = hash;
    CREATE INDEX newest_senders ON senders (arrived);
    CREATE INDEX labels ON senders (main, arrived, label);

    ALTER TABLE settled RENAME TO old_settled;
    CREATE TABLE settled (
        id INTEGER PRIMARY KEY,
        key BLOB NOT NULL UNIQUE,  -- of the message that was dragged
        role TEXT NOT NULL,
        path TEXT NOT NULL,
        label TEXT NOT NULL,
        sender TEXT NOT NULL DEFAULT '',
        proof TEXT NOT NULL,
        thread TEXT NOT NULL DEFAULT '[]',
        time REAL NOT NULL DEFAULT 0,
        kind TEXT,
        unsubscribe INTEGER NOT NULL DEFAULT 0,
        subject BLOB NOT NULL DEFAULT x'',
        opening BLOB NOT NULL DEFAULT x''
    );
    CREATE TABLE settled_as (
        name INTEGER NOT NULL,  -- a hash
        drag INTEGER NOT NULL REFERENCES settled ON DELETE CASCADE,
        PRIMARY KEY (name, drag)
    ) WITHOUT ROWID;
    CREATE INDEX names_settled ON settled_as (drag);
    INSERT INTO settled (id, key, role, path, label, proof)
        SELECT max(id), key, role, path, label, proof FROM old_settled GROUP BY key;
    INSERT OR IGNORE INTO settled_as
        SELECT name, settled.id FROM old_settled JOIN settled USING (key);
    DROP TABLE old_settled;
    DROP INDEX dragged_senders;
    CREATE INDEX drags ON lessons (source) WHERE source = 'drag';
    ALTER TABLE events ADD settled TEXT;
    ALTER TABLE events ADD backlog INTEGER NOT NULL DEFAULT 0;

    -- An inherited address has lost its tag, and stands only until sent mail shows which it had.
    ALTER TABLE correspondents DROP COLUMN junked_thread;
    ALTER TABLE correspondents ADD COLUMN inherited INTEGER NOT NULL DEFAULT 0;
    UPDATE correspondents SET inherited = trusted;

    -- No copy is taken back any more. Looking shows what is left of such a move.
    UPDATE moves SET stage = 'refused', taken = 0 WHERE stage = 'withdrawn';
    ALTER TABLE moves DROP COLUMN copy_uid;
    ALTER TABLE messages DROP COLUMN resent_uid;

    -- Mail that waits to be read before it is filed has a phase of its own.
    UPDATE messages SET phase = 'to file', resting_since = NULL
        WHERE id IN (SELECT message FROM to_file) AND phase IN ('resting', 'done')
        AND placed_by != 'owner' AND place IN (SELECT id FROM folders WHERE role = 'inbox');
    DELETE FROM to_file WHERE message NOT IN (SELECT id FROM messages WHERE phase = 'to file');

    INSERT OR IGNORE INTO to_reread SELECT id FROM messages;

    DROP TRIGGER added;
    DROP TRIGGER removed;
    DROP TRIGGER reweighed;
    DROP TRIGGER spam_removed;
    DROP TRIGGER spam_changed;
    DROP TRIGGER filed;
    DROP TRIGGER unfiled;
    DROP TRIGGER refiled;
    DROP TABLE counts;
    DROP TABLE examples;
    DROP TABLE filing;
    DROP TABLE filing_changes;
    DROP INDEX weighed;
    DROP INDEX spams;
    DROP INDEX unread;
    -- Format 1 fitted other numbers for filing, in one flat list.
    DELETE FROM facts WHERE name = 'filing_mix' AND value NOT LIKE '[[%';

    -- Only a cache: the models, and each lesson that has changed since they were saved, as it was
    -- then. One that was not there yet has only its key.
    CREATE TABLE saved_models (scope TEXT NOT NULL, name TEXT NOT NULL, content BLOB NOT NULL);
    CREATE TABLE changed_lessons (
        key BLOB PRIMARY KEY, spam, folder, source, date, weight, features
    );
    CREATE TRIGGER lesson_added AFTER INSERT ON lessons WHEN EXISTS (SELECT 1 FROM saved_models)
        BEGIN INSERT INTO changed_lessons (key) SELECT new.key
            WHERE new.key NOT IN (SELECT key FROM changed_lessons); END;
    CREATE TRIGGER lesson_removed AFTER DELETE ON lessons WHEN EXISTS (SELECT 1 FROM saved_models)
        BEGIN INSERT INTO changed_lessons
            SELECT old.key, old.spam, old.folder, old.source, old.date, old.weight, old.features
            WHERE old.key NOT IN (SELECT key FROM changed_lessons); END;
    CREATE TRIGGER lesson_changed AFTER UPDATE ON lessons WHEN EXISTS (SELECT 1 FROM saved_models)
        BEGIN INSERT INTO changed_lessons
            SELECT old.key, old.spam, old.folder, old.source, old.date, old.weight, old.features
            WHERE old.key NOT IN (SELECT key FROM changed_lessons); END;
    """,
]
