//! An answer's Markdown, as a part of an exported document.

use fathom_base::text::escaped;
use pulldown_cmark::{Event, Parser, Tag, TagEnd};

/// `answer` in a form that loads nothing, and leaves the text after it alone.
pub fn exported_answer(answer: &str) -> String {
    closed(&inert(answer))
}

/// `answer` with its HTML as text and its images as links, so that a viewer runs and loads nothing.
pub fn inert(answer: &str) -> String {
    let (mut out, mut done) = (String::new(), 0);
    for (event, range) in Parser::new(answer).into_offset_iter() {
        let (end, text) = match event {
            Event::Html(_) | Event::InlineHtml(_) => {
                // What was inside the HTML is read as Markdown once the tags are text.
                (range.end, escaped(&answer[range.clone()], r"\<[`~"))
            }
            Event::Start(Tag::Image { .. }) => (range.start + 1, "\\!".to_owned()),
            _ => continue,
        };
        out.extend([&answer[done..range.start], &text]);
        done = end;
    }
    out + &answer[done..]
}

/// An answer that was cut short inside a block of code would take in all that follows.
fn closed(answer: &str) -> String {
    let followed = format!("{answer}\n\nnext");
    match Parser::new(&followed).into_offset_iter().last() {
        Some((Event::End(TagEnd::CodeBlock), block)) => {
            let fence: String =
                followed[block].trim_start().chars().take_while(|c| "`~".contains(*c)).collect();
            format!("{answer}\n{fence}")
        }
        _ => answer.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_answer_loads_nothing_and_keeps_its_code() {
        let answer = "![a](http://a.example) <b>`<i>`\n\n<script>x</script>";
        let expected = "\\![a](http://a.example) \\<b>`<i>`\n\n\\<script>x\\</script>";
        assert_eq!(super::inert(answer), expected);
    }

    #[test]
    fn nothing_inside_html_comes_to_life() {
        use super::{Event, Parser, Tag};
        for inside in ["![a](http://a.example)", r"\<img src=a>", "```\n\n```\n<img src=a>\n```"] {
            let inert = super::inert(&format!("<div>\n{inside}"));
            let loads = |event| {
                matches!(
                    event,
                    Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. })
                )
            };
            assert!(!Parser::new(&inert).any(loads), "{inert}");
        }
    }
}
