use fathom_evidence::find_quote;

fn found<'a>(text: &'a str, quote: &str) -> Option<&'a str> {
    find_quote(text, quote).map(|span| &text[span])
}

#[test]
fn whitespace_emphasis_and_typography_are_forgiven() {
    for (text, quote) in [
        ("a\u{A0}long\n  line", "a long line"),
        ("It’s “fine” — really…", "It's \"fine\" -- really..."),
        ("a **bold** and `coded` _word_ here", "a bold and coded word here"),
        ("see [the docs](https://a.example) now", "see [the docs](https://a.example) now"),
        ("one:\n\n- two\n- three", "one: two three"),
        ("增长了１５％，\n达到（峰值）。", "增长了 15%, 达到(峰值)."),
        ("e\u{FB03}cient cafe\u{301} 5 µg", "efficient café 5μg"),
        ("soft\u{AD}ware", "software"),
        ("type *2*2 and 2**10", r"type \*2\*2 and 2\*\*10"),
    ] {
        assert_eq!(found(text, quote), Some(text), "{quote}");
    }
}

#[test]
fn a_changed_number_is_never_forgiven() {
    for (text, quote) in [
        ("rose 15% today", "rose 16% today"),
        ("rose 15% today", "5% today"),
        ("rose 1.5% today", "rose 15% today"),
        ("rose 1.5% today", "5% today"),
        ("rose by 1,500", "rose by 1"),
        ("cost 5 million", "cost 5"),
        ("was -5 degrees", "5 degrees"),
        ("was -5 degrees", "was 5 degrees"),
        ("is 10² cells", "is 102 cells"),
        ("is 2*3 cells", "is 23 cells"),
        ("cells 1 5 and", "cells 15 and"),
        ("take a[0][1] now", "take a[0][2] now"),
        ("共有十五个城市", "五个城市"),
        ("容量达到120万千瓦", "容量达到120"),
    ] {
        assert_eq!(found(text, quote), None, "{quote}");
    }
}

#[test]
fn a_dropped_negation_is_never_forgiven() {
    for (text, quote) in [
        ("it is not safe here", "it is safe here"),
        ("it is **not** safe here", "safe here"),
        ("it isn’t\nsafe here", "safe here"),
        ("it is unsafe here", "safe here"),
        ("a non-toxic dye", "toxic dye"),
        ("the drug can't", "the drug can"),
        ("the drug does not work", "the drug does"),
        ("he is not able", "he is notable"),
        ("风电不会取代火电", "会取代火电"),
        ("风电不会取代火电", "取代火电"),
    ] {
        assert_eq!(found(text, quote), None, "{quote}");
    }
}

#[test]
fn a_clean_occurrence_is_found_after_one_that_is_cut() {
    assert_eq!(find_quote("not safe here; safe here", "safe here"), Some(15..24));
}
