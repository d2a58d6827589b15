//! A tree, or one path through it, as Markdown.

use std::collections::HashMap;

use fathom_base::Notice;
use fathom_base::text::escaped;
use fathom_providers::Model;
use fathom_secrets::mask_in_place;
use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::answer::{exported_answer, inert};
use crate::policy::{one_line, quoted};
use crate::reading::label;
use crate::{ExportRequest, Status, Tree, Turn};

struct Words {
    untitled: &'static str,
    main: &'static str,
    branch: &'static str,
    start: &'static str,
    from: fn(u32, &str, &str) -> String,
    turn: fn(u32) -> String,
    missing: &'static str,
    unfinished: &'static str,
    cut_off: &'static str,
    blocked: &'static str,
    attached: &'static str,
    image: &'static str,
    failed: &'static str,
}

const ENGLISH: Words = Words {
    untitled: "Untitled conversation",
    main: "Main conversation",
    branch: "Branch",
    start: "From the start of the conversation.",
    from: |turn, line, question| format!("From {line}, turn {turn}: “{question}”"),
    turn: |turn| format!("Turn {turn}"),
    missing: "The log of this session is gone. Only what its branches inherited is left.",
    unfinished: "This answer is unfinished.",
    cut_off: "This answer was cut off at the model's limit.",
    blocked: "DSH or a plugin blocked this question.",
    attached: "Attached:",
    image: "an image",
    failed: "Failed:",
};

const CHINESE: Words = Words {
    untitled: "未命名对话",
    main: "主对话",
    branch: "分支",
    start: "从对话开头分出。",
    from: |turn, line, question| format!("分自{line}，第 {turn} 轮：“{question}”"),
    turn: |turn| format!("第 {turn} 轮"),
    missing: "此会话的日志已不存在，只保留了其分支继承的内容。",
    unfinished: "此回答未完成。",
    cut_off: "此回答在模型的长度上限处被截断。",
    blocked: "该问题被 DSH 或某个插件拦截。",
    attached: "附件：",
    image: "图片",
    failed: "失败：",
};

impl Tree {
    /// Questions are block quotes. In a whole tree each line is a section that names its origin.
    /// Secrets are masked.
    pub fn markdown(mut self, request: &ExportRequest) -> Result<String, Notice> {
        self.mask();
        let words = if request.language.starts_with("zh") { &CHINESE } else { &ENGLISH };
        let title = inline(self.title.as_deref().unwrap_or(words.untitled));
        let mut blocks = vec![format!("# {title}")];
        if request.path {
            let line = self.line(&request.session)?;
            blocks[0].extend(line.from.as_ref().map(|_| format!(" - {}", inline(&line.label))));
            let turns = self.path(&request.session)?;
            blocks.extend(turns.into_iter().flat_map(|turn| turn_blocks(turn, "##", words)));
        } else {
            self.sections(words, &mut blocks)?;
        }
        Ok(blocks.join("\n\n") + "\n")
    }

    /// Masks the secrets in every text. It comes first, since a cut or an escape would hide one.
    pub fn mask(&mut self) {
        self.title.iter_mut().for_each(mask_in_place);
        for line in &mut self.lines {
            line.name.iter_mut().for_each(mask_in_place);
            for turn in &mut line.turns {
                let texts = [&mut turn.question, &mut turn.answer].into_iter();
                texts.chain(&mut turn.earlier_texts).chain(&mut turn.error).for_each(mask_in_place);
                turn.attachments.iter_mut().filter_map(|it| it.name_mut()).for_each(mask_in_place);
            }
            line.relabel();
        }
    }

    fn sections(&self, words: &Words, blocks: &mut Vec<String>) -> Result<(), Notice> {
        let mut names = HashMap::new();
        for (number, line) in self.in_reading_order().into_iter().enumerate() {
            let name = format!("{} {number}", words.branch);
            if let Some(from) = &line.from {
                blocks.push(format!("## {name}: {}", inline(&line.label)));
                let turns = &self.line(&from.session)?.turns;
                let question = turns.iter().find(|turn| turn.turn == from.turn);
                let question = inline(&question.map_or(String::new(), |it| label(&it.question)));
                let parent = names.get(&from.session).map_or(words.main, String::as_str);
                let origin = (words.from)(from.turn, parent, &question);
                blocks.push(if from.turn == 0 { words.start.to_owned() } else { origin });
                names.insert(&line.session, name);
            } else {
                blocks.push(format!("## {}", words.main));
            }
            blocks.extend(line.missing.then(|| format!("*{}*", words.missing)));
            blocks.extend(line.turns.iter().flat_map(|turn| turn_blocks(turn, "###", words)));
        }
        Ok(())
    }
}

/// Some turns as a model is shown them.
pub fn transcript(turns: &[Turn]) -> String {
    turns.iter().flat_map(|turn| turn_blocks(turn, "##", &ENGLISH)).collect::<Vec<_>>().join("\n\n")
}

fn turn_blocks(turn: &Turn, level: &str, words: &Words) -> impl Iterator<Item = String> + use<> {
    let note = match &turn.error {
        Some(error) => format!("*{} {}*", words.failed, inline(error)),
        None if turn.cut_off => format!("*{}*", words.cut_off),
        None if turn.blocked => format!("*{}*", words.blocked),
        None if turn.status != Status::Completed => format!("*{}*", words.unfinished),
        None => String::new(),
    };
    let mut heading = format!("{level} {}", (words.turn)(turn.turn));
    if let Some(Model { model, effort, .. }) = &turn.model {
        heading += &format!(" · {}", inline(model));
        heading.extend(effort.as_ref().map(|effort| format!(" ({})", inline(effort))));
    }
    let names = turn.attachments.iter().map(|it| inline(it.name().unwrap_or(words.image)));
    let mut blocks = vec![heading, inert(&quoted(&turn.question))];
    blocks.extend(names.map(|name| format!("*{} {name}*", words.attached)));
    blocks.extend(turn.texts().map(|text| nested(&exported_answer(text.trim_end()), level.len())));
    blocks.into_iter().chain([note]).filter(|block| !block.is_empty())
}

/// `text` with its headings moved down until all are below the level `under`.
fn nested(text: &str, under: usize) -> String {
    let options = Options::ENABLE_TABLES | Options::ENABLE_MATH;
    let headings: Vec<_> = (Parser::new_ext(text, options).into_offset_iter())
        .filter_map(|(event, span)| match event {
            Event::Start(Tag::Heading { level, .. }) => Some((level as usize, span)),
            _ => None,
        })
        .collect();
    let top = headings.iter().map(|(level, _)| *level).min().unwrap_or(usize::MAX);
    let (shift, mut text) = ((under + 1).saturating_sub(top), text.to_owned());
    for (level, span) in headings.into_iter().rev().filter(|_| shift > 0) {
        let source = text[span.clone()].trim_end();
        // A heading of several lines is an underlined one, and that form has only two levels.
        let title = match source.rsplit_once('\n') {
            Some((title, _underline)) => one_line(title),
            None => source.trim_start().trim_start_matches('#').trim_start().to_owned(),
        };
        let heading = format!("{} {title}", "#".repeat((level + shift).min(6)));
        text.replace_range(span.start..span.start + source.len(), &heading);
    }
    text
}

/// `text` on one line, with nothing in it that Markdown would act on.
fn inline(text: &str) -> String {
    escaped(&one_line(text), r"\`*_[]<>#&~$")
}
