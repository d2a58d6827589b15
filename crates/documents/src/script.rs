//! Raised, lowered and struck text, written so that it never runs into the text beside it.

/// Characters, and their raised or lowered forms. Unicode has none for the others.
const RAISED: Forms = (
    "0123456789+-−=(),–abcdefghijklmnoprstuvwxyzABDEGHIJKLMNOPRTUVW",
    "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾,–ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵀᵁⱽᵂ",
);
const LOWERED: Forms = ("0123456789+-−=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ");

type Forms = (&'static str, &'static str);

/// `10⁶`, `21st` or `x^(a/b)`: what follows the base.
pub(crate) fn superscript(text: &str) -> String {
    match text.trim() {
        suffix @ ("st" | "nd" | "rd" | "th" | "e" | "er" | "re" | "®" | "™" | "©") => {
            suffix.into()
        }
        mark if mark.starts_with('[') && mark.ends_with(']') => mark.into(),
        text => power(text),
    }
}

/// The same in a formula, where `e` is no suffix.
pub(crate) fn power(text: &str) -> String {
    shifted(text.trim(), RAISED, '^')
}

/// `H₂` or `x_(peak flow)`: what follows the base.
pub(crate) fn subscript(text: &str) -> String {
    shifted(text.trim(), LOWERED, '_')
}

/// The mark of a footnote or reference, as `[3]`.
pub(crate) fn footnote_mark(label: &str) -> String {
    let label = label.trim();
    if label.starts_with('[') { label.into() } else { format!("[{label}]") }
}

/// Text that is crossed out, such as an old price, so that it is not taken for current.
pub(crate) fn struck(text: &str) -> String {
    format!("~~{}~~", text.trim())
}

/// A part of a fraction or a root: in brackets, unless it is one number or one letter.
pub(crate) fn operand(text: &str) -> String {
    let is_number = text.chars().all(|ch| ch.is_ascii_digit() || ch == '.');
    if is_number || text.chars().count() == 1 { text.into() } else { format!("({text})") }
}

fn shifted(text: &str, (plain, forms): Forms, sign: char) -> String {
    if !text.contains(char::is_alphanumeric) && !text.contains(['+', '-', '−']) {
        return text.to_owned();
    }
    let form = |ch| forms.chars().nth(plain.chars().position(|plain| plain == ch)?);
    text.chars().map(form).collect::<Option<String>>().unwrap_or_else(|| format!("{sign}({text})"))
}

/// How a run of characters is set.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Setting {
    #[default]
    Plain,
    Raised,
    Lowered,
    Struck,
}

/// Text that arrives in pieces, as Word and PDF cut it. Neighbours that are set alike are one run.
#[derive(Default)]
pub(crate) struct Runs {
    done: String,
    open: String,
    setting: Setting,
}

impl Runs {
    pub fn push(&mut self, text: &str, setting: Setting) {
        if setting != self.setting && !text.is_empty() {
            self.close();
            self.setting = setting;
        }
        self.open += text;
    }

    pub fn finish(mut self) -> String {
        self.close();
        self.done
    }

    fn close(&mut self) {
        let form = match self.setting {
            Setting::Raised => superscript,
            Setting::Lowered => subscript,
            Setting::Struck => struck,
            Setting::Plain => str::to_owned,
        };
        let (open, words) = (&self.open, self.open.trim());
        self.done +=
            &if words.is_empty() { open.clone() } else { open.replacen(words, &form(words), 1) };
        self.open.clear();
    }
}

/// Whether `ch` is of a script that has no spaces between its words, or is its punctuation.
pub(crate) fn is_unspaced(ch: char) -> bool {
    matches!(ch, '\u{2e80}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{ff00}'..='\u{ffef}' | '\u{20000}'..='\u{3ffff}')
}
