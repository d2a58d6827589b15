//! The schemas of DSH's store, each as the same four queries.
//!
//! A session appends to a *segment* of its own. A fork's segment follows a prefix of another, whose
//! events are not copied. Schema 1 keeps events in frames of JSON lines, schema 2 has a row for each,
//! and schema 3 may move the rows' data to an archive.

use rusqlite::Connection;

use crate::Damage;
use crate::sqlite::Result;

const APPLICATION_ID: i64 = 0x4453_5043;

pub struct Schema {
    /// Each session's `id`, the UUID of its segment, and its number of events.
    pub sessions: &'static str,
    /// The header of a session.
    pub header: &'static str,
    /// The segments of a session, in order: the key, the `seq` from which the segment numbers its
    /// events, and the `seq` at which the session leaves it. One that gives the session no event
    /// ends where its parent does, and comes after that.
    pub segments: &'static str,
    /// In a segment, the first piece that ends after some number: its start, its end, its codec and
    /// its bytes. A piece that is only the data of one event also has that event's type, time
    /// and `surfaceOp`.
    pub piece: &'static str,
}

const FRAMES: Schema = Schema {
    sessions: "
        SELECT t.trace_uuid AS id, t.tail_segment_uuid, ifnull(s.base_seq, 0) + ifnull(
            (SELECT end_seq FROM frames f WHERE f.segment_uuid = s.segment_uuid
             ORDER BY start_seq DESC LIMIT 1), 0)
        FROM traces t LEFT JOIN segments s ON s.segment_uuid = t.tail_segment_uuid",
    header: "SELECT header FROM traces WHERE trace_uuid = ?",
    segments: "
        SELECT s.segment_uuid, s.base_seq, s.base_seq + a.end_seq
        FROM traces t JOIN segment_ancestors a ON a.segment_uuid = t.tail_segment_uuid
        JOIN segments s ON s.segment_uuid = a.ancestor_uuid WHERE t.trace_uuid = ?1
        UNION ALL SELECT s.segment_uuid, s.base_seq, 1 << 53
        FROM traces t JOIN segments s ON s.segment_uuid = t.tail_segment_uuid WHERE t.trace_uuid = ?1
        ORDER BY 3, 2",
    piece: "
        SELECT start_seq, end_seq, codec, payload, NULL, NULL, NULL FROM frames
        WHERE segment_uuid = ?1 AND end_seq > ?2 AND start_seq >= ifnull(
            (SELECT max(start_seq) FROM frames WHERE segment_uuid = ?1 AND start_seq <= ?2), 0)
        ORDER BY start_seq LIMIT 1",
};

const ROWS: Schema = Schema {
    sessions: "
        SELECT n.session_id AS id, s.segment_uuid, coalesce(
            (SELECT max(seq) FROM events e WHERE e.segment_id = s.segment_id) + 1, s.base_seq, 0)
        FROM sessions n LEFT JOIN segments s ON s.segment_id = n.head_segment_id",
    header: "SELECT header FROM sessions WHERE session_id = ?",
    segments: "
        SELECT p.member_id, 0, p.end_seq
        FROM sessions n JOIN segment_paths p ON p.segment_id = n.head_segment_id
        WHERE n.session_id = ? ORDER BY 3, 1",
    piece: "
        SELECT seq, seq + 1, codec, data, type, time, surface_op FROM events
        WHERE segment_id = ?1 AND seq >= ?2 ORDER BY seq LIMIT 1",
};

/// The name of a segment's archive, in schema 3.
pub const ARCHIVE: &str = "SELECT archive FROM cold_segments WHERE segment_id = ?";

impl Schema {
    /// None if DSH has not yet made its tables.
    pub fn of(db: &Connection) -> Result<Option<&'static Self>> {
        let mut select = db.prepare_cached(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema),
                 (SELECT min(name) FROM sqlite_schema WHERE name IN ('frames', 'segment_paths'))
             FROM pragma_application_id, pragma_user_version",
        )?;
        let (application, version, objects, table): (i64, i64, i64, Option<String>) =
            select.query_row([], |row| row.try_into())?;
        // A layout from DSH's development has the number 3 too, with other tables.
        match (application, version, table.as_deref()) {
            (0, 0, _) if objects == 0 => Ok(None),
            (APPLICATION_ID, 1, Some("frames")) => Ok(Some(&FRAMES)),
            (APPLICATION_ID, 2 | 3, Some("segment_paths")) => Ok(Some(&ROWS)),
            _ => Err(Damage::UnknownSchema(version).into()),
        }
    }
}
