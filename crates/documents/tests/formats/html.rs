//! Web pages, with the markup that once made false figures.

use fathom_documents::{Hints, extract};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{place_of, read, text_of};

const FILLER: &str = "<p>The committee met for the whole of the afternoon, and heard from the harbour \
    master, two pilots and the owner of the ferry about the state of the channel.</p>";

fn shown(html: &str) -> String {
    text_of("page.html", format!("<!doctype html><title>T</title><p>It was {html} then.</p>"))
        .strip_prefix("It was ")
        .and_then(|text| text.strip_suffix(" then."))
        .unwrap()
        .to_owned()
}

#[test]
fn markup_never_makes_a_figure_that_the_page_does_not_show() {
    let katex = r#"<span class="katex"><span class="katex-mathml"><math><semantics><mn>28.4</mn>
        <annotation encoding="application/x-tex">28.4</annotation></semantics></math></span>
        <span class="katex-html" aria-hidden="true">28.4</span></span>"#;
    for (html, expected) in [
        (r##"450<sup><a href="#fn3">3</a></sup>"##, "450[3]"),
        (r##"450<a href="#fn3"><sup>3</sup></a>"##, "450[3]"),
        (r#"$<a href="/plans#pro">25</a>"#, "$25"),
        ("10<sup>6</sup>", "10⁶"),
        ("10<sup>-3</sup>", "10⁻³"),
        ("2<sup>1.5</sup>", "2^(1.5)"),
        ("21<sup>st</sup>", "21st"),
        ("CO<sub>2</sub>", "CO₂"),
        ("<code>2**10</code>", "2**10"),
        (r##"9,120<sup><a href="#a">[1]</a></sup><sup><a href="#b">[2]</a></sup>"##, "9,120[1][2]"),
        ("<code>__init__</code>", "__init__"),
        (katex, "28.4"),
        ("<math><mn>3</mn><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "3 1/2"),
        ("<del>$20</del><ins>$15</ins>", "~~$20~~$15"),
        (r#"$<span class="whole">19</span><span class="cents">99</span>"#, "$19 99"),
        (r#"<span style="display:none">7</span>42"#, "42"),
        ("<span>20</span><span>24</span>", "2024"),
    ] {
        assert_eq!(shown(html), expected, "{html}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 200, ..Default::default() })]

    #[test]
    fn figures_in_separate_elements_stay_apart(
        first in 1000..9999u32,
        second in 1..999u32,
        shape in prop::sample::select(vec![
            "A<sup>B</sup>", "A<sub>B</sub>", "A<br>B", "<b>A</b><div>B</div>", "A<img src=x>B",
            "<table><tr><td>A<td>B</table>", "<ul><li>A<li>B</ul>", "A<a href='#note'>B</a>",
            "<table><tr><td><p>A<p>B<td>x</table>", "<s>A</s>B", "<dl><dt>A<dd>B</dl>",
            "<span class=price>A</span><span class=count>B</span>", "<math><msup><mn>A</mn><mn>B</mn></msup></math>",
        ]),
    ) {
        let html = shape.replace('A', &first.to_string()).replace('B', &second.to_string());
        let text = text_of("page.html", format!("<html><title>T</title>{FILLER}{html}"));
        let numbers: Vec<_> = text.split(|ch: char| !ch.is_ascii_digit()).collect();
        prop_assert!(numbers.contains(&&*first.to_string()), "{text}");
    }
}

#[test]
fn the_content_is_kept_and_what_surrounds_it_is_not() {
    let page = format!(
        r#"<html><title>Dredging | Harbour News</title><meta property="og:site_name" content="Harbour News">
        <meta property="article:published_time" content="2024-03-09T10:00:00Z">
        <script>{}</script><nav><a href="/">Home</a> <a href="/tides">Tides</a></nav>
        <div class="cookie-banner">We use cookies to improve your visit.</div>
        <article><h1>Dredging</h1>{FILLER}<h2>Cost</h2><p>It cost 4 million.</p><pre>if deep:
    sail()</pre></article><footer>All rights reserved.</footer>"#,
        "x = 1;".repeat(30_000)
    );
    let document = read("page.html", page).unwrap();
    assert!(document.text.starts_with("Dredging\n\nThe committee met"), "{}", document.text);
    assert!(document.text.ends_with("Cost\n\nIt cost 4 million.\n\nif deep:\n    sail()"));
    assert_eq!(place_of(&document, "It cost"), "¶4");
    let about = document.metadata;
    assert_eq!(
        [about.title, about.publisher, about.published].map(Option::unwrap),
        ["Dredging", "Harbour News", "2024-03-09"]
    );
}

#[test]
fn each_row_carries_its_headers() {
    let table = "<table><tr><th rowspan=2>Codec<th colspan=2>Speed<tr><th>in<th>out\
        <tr><td rowspan=2>zstd<td>510<td>1550<tr><td>480<td>1400</table>";
    assert_eq!(
        text_of("page.html", table),
        "Codec | Speed / in | Speed / out\n\
         Codec: zstd | Speed / in: 510 | Speed / out: 1550\n\
         Codec: zstd | Speed / in: 480 | Speed / out: 1400"
    );
    let changing = "<table><tr><td><td>Quarter<td>Year<tr><td>Sales<td>10<td>40<tr><td>Cost<td>7<td>30\
        <tr><td><td>March<td>December<tr><td>Assets<td>90<td>95</table>";
    assert!(text_of("page.html", changing).ends_with("Assets | March: 90 | December: 95"));
}

#[test]
fn the_declared_charset_is_used_even_against_a_default_header() {
    let page =
        encoding_rs::GBK.encode("<html><meta charset=gb2312><p>压缩后的日志每天约九百吉字节。").0;
    for content_type in [None, Some("text/html"), Some("text/html; charset=ISO-8859-1")] {
        let hints =
            Hints { name: "http://a.example/".into(), content_type: content_type.map(Into::into) };
        assert_eq!(extract(&page, &hints).unwrap().text, "压缩后的日志每天约九百吉字节。");
    }
}

#[test]
fn a_shell_a_wall_or_a_title_has_no_text() {
    for page in [
        "<title>Prices</title><div id=root></div><noscript>You need to enable JavaScript to run this app.</noscript>",
        "<title>Just a moment...</title><p>Verifying you are human. This may take a few seconds.",
        "<title>Prices</title><h1>Prices</h1>",
    ] {
        assert_eq!(text_of("page.html", page), "", "{page}");
    }
}

#[test]
fn a_page_says_where_it_leads_and_what_made_it() {
    let page = r#"<html><meta http-equiv=refresh content="0; URL='/new'"><meta name=generator content="Sphinx 7">
        <meta name=citation_pdf_url content="/paper.pdf"><meta name=citation_doi content="doi:10.1234/abc">"#;
    let about = read("page.html", page).unwrap().metadata;
    assert!(about.is_documentation);
    assert_eq!(
        [about.redirect, about.pdf_url, about.doi].map(Option::unwrap),
        ["/new", "/paper.pdf", "10.1234/abc"]
    );
}

#[test]
fn nesting_without_end_is_read() {
    let page = format!("<html>{}deep words", "<div><span>".repeat(5_000));
    assert_eq!(text_of("page.html", page), "deep words");
}

#[test]
fn a_paper_in_jats_is_read_with_its_tables() {
    let paper = r#"<?xml version="1.0"?><article><front><journal-meta><journal-title>Tides</journal-title></journal-meta>
        <article-meta><title-group><article-title>Silt</article-title></title-group>
        <pub-date pub-type="epub"><day>9</day><month>3</month><year>2021</year></pub-date></article-meta></front>
        <body><sec><title>Results</title><p>We took 450<xref ref-type="bibr">3</xref> cores of 10<sup>6</sup> grains.</p>
        <table-wrap><table><thead><tr><th>Site</th><th>Depth</th></tr></thead><tbody><tr><td>Bar</td><td>4</td></tr></tbody></table></table-wrap></sec></body></article>"#;
    let document = read("paper.xml", paper).unwrap();
    assert_eq!(
        document.text,
        "Silt\n\nResults\n\nWe took 450[3] cores of 10⁶ grains.\n\nSite | Depth\nSite: Bar | Depth: 4"
    );
    assert_eq!(document.metadata.published.as_deref(), Some("2021-03-09"));
}

#[test]
fn no_figure_gets_the_header_of_another() {
    let head = "<table><tr><th>Plan<th>Seats<th>Price";
    for (table, last_row) in [
        (
            format!("{head}<tr><td>A<td class=popular><b>5</b><td>50"),
            "Plan: A | Seats: 5 | Price: 50",
        ),
        (
            format!("{head}<tr><td>A<td>1<td>2<tr><td><td>many<td>custom<tr><td>B<td>10<td>50"),
            "Plan: B | Seats: 10 | Price: 50",
        ),
        (
            format!("{head}<tr><td>A<td>1<td>2<tr><th>Total<th>2000<th>1950<tr><td>B<td>3<td>4"),
            "Plan: B | Seats: 3 | Price: 4",
        ),
        (
            format!("{head}<tr><td>A<td>1<td>2<tr><th>Plan<th>4096<th>8192<tr><td>B<td>3<td>4"),
            "Plan: B | 4096: 3 | 8192: 4",
        ),
        ("<table><tr><td>Free<td>none<td>n/a<tr><td>Pro<td>10<td>20".into(), "Pro | 10 | 20"),
        (
            "<table><tr><td><b>Retention</b><td><b>400 days</b><tr><td>Budget<td>$5,000".into(),
            "Budget | $5,000",
        ),
    ] {
        assert_eq!(text_of("page.html", &table).lines().last(), Some(last_row), "{table}");
    }
}

#[test]
fn a_block_is_not_dropped_for_being_about_shares_or_recommendations() {
    let page = format!(
        "<html>{}<section class=recommendations><p>Take 400 IU.</section><div class=market-share>It has 12%.</div>\
         <div class=share><a href=/x>Tweet</a></div>",
        FILLER.repeat(3)
    );
    assert!(text_of("page.html", page).ends_with("Take 400 IU.\n\nIt has 12%."));
}

#[test]
fn a_cell_keeps_its_sign_its_icon_and_both_its_headers() {
    for (rows, last_row) in [
        (
            "<tr><td><td colspan=3><b>2024</b><td colspan=2><b>2023</b><td>\
            <tr><td>Loss<td>$<td>(45<td>)<td colspan=2>12<td>%",
            "Loss | 2024: $(45) | 2023: 12%",
        ),
        (
            "<tr><th>Item<th>Year<th>Unit<tr><td>Growth<td>2024<td>%",
            "Item: Growth | Year: 2024 | Unit: %",
        ),
        (
            "<tr><th><th>Free<th>Pro<tr><td>SSO<td><i class='fa fa-times'></i><td><i class='fa fa-check'></i>",
            "SSO | Free: ✗ | Pro: ✓",
        ),
        (
            "<tr><td><td colspan=2>2023<td colspan=2>2024<tr><td>Unit<td>Sales<td>Profit<td>Sales<td>Profit\
            <tr><td>Cloud<td>12<td>1<td>15<td>2<tr><td>Devices<td>8<td><td><td>3",
            "Unit: Devices | 2023 / Sales: 8 | 2024 / Profit: 3",
        ),
    ] {
        let text = text_of("a.html", format!("{FILLER}<table>{rows}</table>"));
        assert_eq!(text.lines().last(), Some(last_row));
    }
}

#[test]
fn an_offer_and_the_small_print_are_kept() {
    let page = format!(
        "<main>{FILLER}<p>$99*<p class=promo>Now $59</p><div class=promo><a href=/app>Get the app</a></div></main>\
        <footer><p>* Without VAT<p hidden>* Old terms<p>© Acme</footer>"
    );
    let text = text_of("a.html", page);
    assert!(text.ends_with("$99*\n\nNow $59\n\n* Without VAT"), "{text}");
}
