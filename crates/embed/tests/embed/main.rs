//! The model and its download, with the tiny model of `fixtures/models`.

mod fixtures;
mod hub;
mod model;

use self::fixtures::{altered_model, fixture, replacing};
