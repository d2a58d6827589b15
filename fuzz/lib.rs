//! What the targets for stored files share.

use std::fs;
use std::path::{Path, PathBuf};

use fathom_history::{Include, LogFile, LogReader, LogState, Message, Place};

/// What a byte, a JSON value, the words of a string and a line end at.
const BORDERS: [&[u8]; 4] = [b"", b":,[]{}\n", b"\"", b"\n"];

/// `original` after `edits`, which `0xff` parts. Each puts its own bytes, or a like piece from
/// elsewhere, in place of one piece. Unlike random bytes, that often leaves JSON whole.
pub fn damaged(original: &[u8], edits: &[u8]) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for edit in edits.split(|&byte| byte == 0xff).take(8) {
        let &[how, a, b, ref own @ ..] = edit else { continue };
        let borders = BORDERS[usize::from(how) % 4];
        let piece = |at| {
            let at = usize::from(u16::from_le_bytes(at)) % (bytes.len() + 1);
            let is_border = |byte| borders.is_empty() || borders.contains(byte);
            let start = bytes[..at].iter().rposition(is_border).map_or(0, |border| border + 1);
            let end = bytes.iter().skip(at + 1).position(is_border);
            start..end.map_or(bytes.len(), |end| at + 1 + end)
        };
        let (mut old, mut new) = (piece([a, b]), own.to_vec());
        match (how / 4 % 4, own) {
            (1, &[a, b, ..]) => new = bytes[piece([a, b])].to_vec(),
            (2, _) => old.start = old.end,
            (3, []) => old.end = bytes.len(),
            _ => {}
        }
        bytes.splice(old, new);
    }
    bytes
}

/// A folder of `fixtures`.
pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures").join(name)
}

/// Each file in `folder` that is not empty, with its path from there. The smallest comes first,
/// since some names are random.
pub fn files(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let read = |entry: walkdir::DirEntry| {
        Some((entry.path().strip_prefix(folder).ok()?.to_owned(), fs::read(entry.path()).ok()?))
    };
    let all = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let mut files = Vec::from_iter(all.filter_map(read).filter(|file| !file.1.is_empty()));
    files.sort_by_key(|file| file.1.len());
    files
}

/// Writes a file, and makes its folder.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

/// Writes `files` into `folder`, and returns the name of the one that `input` has chosen and damaged.
pub fn write_damaged<'a>(folder: &Path, files: &'a [(PathBuf, Vec<u8>)], input: &[u8]) -> &'a Path {
    files.iter().for_each(|(name, bytes)| write(&folder.join(name), bytes));
    let (&choice, edits) = input.split_first().unwrap_or((&0, &[]));
    let (name, bytes) = &files[usize::from(choice) % files.len()];
    write(&folder.join(name), damaged(bytes, edits));
    name
}

/// Adds the messages of `log` that the `earlier` reading has not given, or else replaces them all.
/// Also says whether it could go on from that reading.
pub fn read(
    root: &Path,
    log: &LogFile,
    earlier: Option<(&LogFile, &LogState)>,
    include: Include,
    messages: &mut Vec<Message>,
) -> (LogState, bool) {
    let mut reader = LogReader::default();
    let open = reader.open(root, log, earlier);
    let is_resumed = open.is_resumed();
    if !is_resumed {
        messages.clear();
    }
    (open.read(include, &|_| true, &mut |message| messages.push(message)), is_resumed)
}

/// Checks that each message can be read again alone, and then clears its place: a place counts from
/// where its reading began, so two readings may give one message different ones. The place of
/// the reply that made a call gives way to that reply's text.
pub fn refetched(root: &Path, log: &LogFile, mut messages: Vec<Message>) -> Vec<Message> {
    let mut reader = LogReader::default();
    for message in &mut messages {
        let mut is_found = false;
        let mut visit = |_, again: Message| is_found |= again.text == message.text;
        reader.fetch(root, log, &[message.place], &mut visit).unwrap();
        assert!(is_found, "{message:?}");
        message.place = Place::default();
        for at in message.tool.iter_mut().flat_map(|tool| &mut tool.reply) {
            let mut visit = |_, reply: Message| message.text += &reply.text;
            reader.fetch(root, log, &[std::mem::take(at)], &mut visit).unwrap();
        }
    }
    messages
}
