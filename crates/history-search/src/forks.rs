//! What only all sessions of another agent together can tell: which are copies of which.
//!
//! DSH marks where a fork's copy of its parent ends. Most agents do not, and some do not even name
//! the parent. So a session is taken for a fork when it begins with messages that an older one has.

use std::sync::Arc;

use fathom_history::{Agent, Role};
use fathom_text_index::Group;
use foldhash::{HashMap, HashSet};

use crate::entry::{Doc, Entry};

/// Sets the `cut` of each fork, and gives a number to each id that a newer session has too.
pub fn mark(sessions: &mut [Arc<Entry>], groups: &[Group], docs: &[Doc]) {
    let others =
        Vec::from_iter((0..sessions.len()).filter(|&at| sessions[at].log.agent != Agent::Dsh));
    let said = |session: usize| {
        let own = &docs[groups[session].start as usize..groups[session].end as usize];
        own.iter()
            .map(|doc| &doc.tag)
            .filter(|tag| tag.role.is_conversation() && tag.role != Role::Title)
    };
    let mut uses: HashMap<&str, usize> = HashMap::default();
    let count = |&at: &usize| {
        let number = uses.entry(sessions[at].id()).and_modify(|uses| *uses += 1).or_insert(1);
        (*number > 1).then_some((at, *number))
    };
    let repeated: HashMap<usize, usize> = others.iter().filter_map(count).collect();
    for (&at, number) in &repeated {
        if let Some(header) = &mut Arc::make_mut(&mut sessions[at]).state.header {
            header.id += &format!("~{number}");
        }
    }

    let openers: HashMap<u64, usize> =
        others.iter().filter_map(|&at| Some((said(at).next()?.identity, at))).collect();
    let mut related = HashSet::default();
    for &at in &others {
        let opened = said(at).filter_map(|tag| openers.get(&tag.identity).copied());
        related.extend(opened.filter(|&other| other != at).flat_map(|other| [at, other]));
    }
    let mut related = Vec::from_iter(related);
    related.sort_by_cached_key(|&at| {
        let entry = &sessions[at];
        let is_fork = entry.state.header.as_ref().is_some_and(|header| header.seeded);
        (entry.id().contains('~'), is_fork, entry.created_at(), entry.last_message, at)
    });
    let mut older = HashSet::default();
    for at in related {
        let last_copy = said(at).take_while(|tag| older.contains(&tag.identity)).last();
        let cut = last_copy.map_or(0, |last| match said(at).find(|tag| tag.seq > last.seq) {
            // A fork goes on with a question, so the tool calls before that are copies too.
            Some(own) if own.role == Role::User => own.seq,
            // Agents that were given one prompt at one instant share nothing after it.
            _ => last.seq + 1,
        });
        if sessions[at].state.cut != cut {
            Arc::make_mut(&mut sessions[at]).state.cut = cut;
        }
        older.extend(said(at).map(|tag| tag.identity));
    }
}
