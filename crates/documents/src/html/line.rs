//! Gathers the text of one block, and keeps apart the figures that the page shows apart.

/// What stands between the text so far and the next, from the weakest to the strongest.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub(super) enum Gap {
    #[default]
    None,
    /// The edge of an element that a style sheet may set apart. It parts digits.
    Edge,
    /// Two such elements meet, or a picture stands here. It also parts what looks like two words.
    Edges,
    Space,
    /// The edge of a block inside a cell or heading, which has only one line.
    Block,
    Break,
}

#[derive(Default)]
pub(super) struct Line {
    text: String,
    gap: Gap,
    /// Whether an element has ended since the last character.
    closed: bool,
    /// Whether white space came before the first character.
    pub indented: bool,
}

impl Line {
    pub fn gap(&mut self, gap: Gap) {
        if gap > self.gap {
            self.gap = gap;
        }
    }

    pub fn open(&mut self) {
        self.gap(if self.closed { Gap::Edges } else { Gap::Edge });
    }

    pub fn close(&mut self) {
        self.closed = true;
        self.gap(Gap::Edge);
    }

    pub fn pending(&self) -> Gap {
        self.gap
    }

    /// Whether the next character would touch the last.
    pub fn is_touching(&self) -> bool {
        !self.text.is_empty() && self.gap < Gap::Space
    }

    /// Adds text, whose white space collapses.
    pub fn words(&mut self, text: &str) {
        for ch in text.chars().filter(|&ch| !is_invisible(ch)) {
            if ch.is_whitespace() || ch.is_control() {
                self.gap(Gap::Space);
            } else {
                self.push(ch);
            }
        }
    }

    /// Adds text with its white space.
    pub fn verbatim(&mut self, text: &str) {
        for ch in text.chars().filter(|&ch| !is_invisible(ch)) {
            match ch {
                '\n' | '\t' => self.push(ch),
                _ if ch.is_control() || ch == '\u{a0}' => self.push(' '),
                _ => self.push(ch),
            }
        }
    }

    pub fn finish(self) -> String {
        self.text
    }

    fn push(&mut self, ch: char) {
        if self.gap != Gap::None {
            match self.text.chars().next_back() {
                Some(last) => self.text += self.separator(last, ch),
                None => self.indented = self.gap >= Gap::Space,
            }
            (self.gap, self.closed) = (Gap::None, false);
        }
        self.text.push(ch);
    }

    fn separator(&self, last: char, next: char) -> &'static str {
        let digits = last.is_numeric() && next.is_numeric();
        let words = (last.is_lowercase() || last.is_numeric()) && next.is_uppercase()
            || last.is_ascii_alphabetic() && (next.is_numeric() || "$€£¥".contains(next));
        match self.gap {
            Gap::Break if last != '\n' => "\n",
            // With a space, `1` above `200` would read as 1 200.
            Gap::Block if digits => "; ",
            Gap::Block | Gap::Space => " ",
            Gap::Edges if digits || words => " ",
            Gap::Edge if digits => " ",
            _ => "",
        }
    }
}

/// Soft hyphens, spaces without width, and marks of direction.
fn is_invisible(ch: char) -> bool {
    matches!(ch, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}')
}
