//! The tools, service and routes of the two search plugins that Fathom replaces, with their
//! arguments, defaults, limits and reply shapes.

pub mod prose;
pub mod session_search;
pub mod super_search;

use fathom_recall::{
    Kind, ReadReply, ReadRequest, Recall, SearchReply, SearchRequest, WorkspaceInfo,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::rpc::Error;

/// The history, for one request.
pub struct History<'a> {
    pub recall: &'a Recall,
    pub cancelled: &'a (dyn Fn() -> bool + Sync),
}

impl History<'_> {
    pub fn search(&self, request: &SearchRequest) -> Result<SearchReply, Error> {
        Ok(self.recall.search(request, self.cancelled)?)
    }

    pub fn read(&self, request: &ReadRequest) -> Result<ReadReply, Error> {
        Ok(self.recall.read(request, self.cancelled)?)
    }

    pub fn workspaces(&self) -> Result<Vec<WorkspaceInfo>, Error> {
        Ok(self.recall.workspaces(self.cancelled)?)
    }
}

/// A model's call of a tool.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolCall<A> {
    arguments: A,
    /// The calling session, and its directory.
    session_id: Option<String>,
    cwd: Option<String>,
    /// For a subagent, the conversation that it works for.
    on_behalf_of: Option<String>,
    /// The plugin's setting.
    max_results: Option<f64>,
}

#[derive(Serialize)]
pub struct ToolReply {
    /// For scripts.
    value: Value,
    /// For the model.
    text: String,
}

/// A text that is neither absent nor blank.
fn given(text: Option<&str>) -> Option<String> {
    text.map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned)
}

fn required(text: Option<&str>, name: &str) -> Result<String, Error> {
    given(text).ok_or_else(|| Error::new("INVALID_PARAMS", format!("{name} must not be empty")))
}

/// A tool keeps to its caller's workspace by default. Research belongs to none, and is found from all.
fn kinds(only: Option<Kind>) -> Vec<Kind> {
    only.map_or(Kind::ALL.into(), |kind| vec![kind])
}

/// A JavaScript number, held to a range as the old plugins held it.
fn clamp(number: Option<f64>, default: usize, least: usize, most: usize) -> usize {
    number.map_or(default, |number| (number as usize).clamp(least, most))
}

/// Drops the fields that JavaScript would have left undefined.
fn without_nulls(mut value: Value) -> Value {
    match &mut value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(|field| *field = without_nulls(field.take()));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| *item = without_nulls(item.take())),
        _ => {}
    }
    value
}
