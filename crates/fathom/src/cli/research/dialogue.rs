//! What is typed while a run goes on: the answer to its question if it has one, and else a note.

use std::io::{self, BufRead};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use fathom_research::host::{Answer, Question};
use fathom_research::{Folder, RunState};

use crate::terminal;

pub struct Dialogue {
    typed: Receiver<String>,
    asking: Vec<Question>,
    /// The journal's length when `asking` was put, which tells one plan from the same plan again.
    asked_at: u64,
    answers: Vec<Answer>,
}

impl Dialogue {
    /// Starts to read standard input.
    pub fn new() -> Self {
        let (sender, typed) = mpsc::channel();
        thread::spawn(move || {
            let mut lines = io::stdin().lock().split(b'\n').map_while(Result::ok);
            lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into_owned()))
        });
        Self { typed, asking: Vec::new(), asked_at: 0, answers: Vec::new() }
    }

    /// Shows any new question, and passes on what was typed. `aside` makes room to print.
    pub fn update(&mut self, folder: &Folder, state: &RunState, aside: impl Fn(&dyn Fn())) {
        let is_answered = self.answers.len() == self.asking.len();
        if state.asking != self.asking || (is_answered && state.entries != self.asked_at) {
            (self.asking, self.asked_at) = (state.asking.clone(), state.entries);
            self.answers.clear();
            self.asking.first().into_iter().for_each(|first| aside(&|| show(first)));
        }
        while let Ok(line) = self.typed.try_recv() {
            let passed = match self.asking.get(self.answers.len()) {
                Some(question) => {
                    self.answers.push(question.answered_by(&line));
                    match self.asking.get(self.answers.len()) {
                        Some(next) => {
                            aside(&|| show(next));
                            Ok(())
                        }
                        None => folder.answer(self.answers.clone()).inspect_err(|_| {
                            self.asking.clear();
                        }),
                    }
                }
                None if line.trim().is_empty() => Ok(()),
                None => folder.steer(&line),
            };
            passed.unwrap_or_else(|error| aside(&|| terminal::warn(&error)));
        }
    }
}

fn show(question: &Question) {
    let mut text = String::from("\n");
    text.extend(question.detail.iter().map(|detail| format!("{detail}\n")));
    text += &format!("{}\n", question.question);
    for (option, number) in question.options.iter().zip(1..) {
        text += &format!("  {number}) {}\n", option.label);
    }
    let enter = if question.approve.is_some() { "to start" } else { "to leave it open" };
    eprintln!("{}Type a number or your own words, or just Enter {enter}.", terminal::block(&text));
}
