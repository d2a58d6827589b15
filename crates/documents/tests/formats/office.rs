//! Word and PowerPoint files, with what those programs put between the words.

use crate::{links, place_of, read, text_of, zipped};

const NAMESPACES: &str = r#"xmlns:w="w" xmlns:m="m" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships""#;

fn docx(body: &str) -> Vec<u8> {
    let part = |root: &str, inner: &str| format!("<w:{root} {NAMESPACES}>{inner}</w:{root}>");
    let level = |level, format, text| {
        format!(
            r#"<w:lvl w:ilvl="{level}"><w:numFmt w:val="{format}"/><w:lvlText w:val="{text}"/></w:lvl>"#
        )
    };
    let numbering = format!(
        r#"<w:abstractNum w:abstractNumId="0">{}{}</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>"#,
        level(0, "chineseCounting", "第%1条"),
        level(1, "lowerLetter", "(%2)")
    );
    zipped(&[
        ("_rels/.rels", &links(&[("1", "officeDocument", "/word/document.xml")])),
        (
            "word/_rels/document.xml.rels",
            &links(&[
                ("1", "styles", "styles.xml"),
                ("2", "numbering", "numbering.xml"),
                ("3", "footnotes", "footnotes.xml"),
            ]),
        ),
        ("word/document.xml", &part("document", &format!("<w:body>{body}</w:body>"))),
        (
            "word/styles.xml",
            &part("styles", r#"<w:style w:styleId="1"><w:name w:val="heading 1"/></w:style>"#),
        ),
        ("word/numbering.xml", &part("numbering", &numbering)),
        (
            "word/footnotes.xml",
            &part(
                "footnotes",
                &format!(r#"<w:footnote w:id="7"><w:p>{}</w:p></w:footnote>"#, run("", "By law.")),
            ),
        ),
    ])
}

fn run(properties: &str, text: &str) -> String {
    format!("<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>")
}

#[test]
fn word_text_is_read_with_changes_accepted_and_marks_apart() {
    let raised = r#"<w:vertAlign w:val="superscript"/>"#;
    let paragraph = [
        &run("", "Keep "),
        "<w:del><w:r><w:delText>90</w:delText></w:r></w:del>",
        &format!("<w:ins>{}{}</w:ins>", run("<w:b/>", "4"), run("", "00")),
        r#"<w:r><w:footnoteReference w:id="7"/></w:r>"#,
        &run("<w:vanish/>", "hidden"),
        "<w:r><w:instrText>PAGEREF 12</w:instrText></w:r>",
        &run("", " days of 10"),
        &run(raised, "1"),
        &run(raised, "2"),
        &run("", " bytes, not "),
        &run("<w:strike/>", "30"),
        "<m:oMath><m:f><m:num><m:t>1</m:t></m:num><m:den><m:t>2</m:t></m:den></m:f></m:oMath>",
    ];
    let text = text_of("a.docx", docx(&format!("<w:p>{}</w:p>", paragraph.concat())));
    assert_eq!(text, "Keep 400[1] days of 10¹² bytes, not ~~30~~ 1/2\n\n[1] By law.");
}

#[test]
fn word_headings_clauses_and_tables_keep_their_labels() {
    let item = |level, text| {
        format!(
            r#"<w:p><w:pPr><w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="1"/></w:numPr></w:pPr>{}</w:p>"#,
            run("", text)
        )
    };
    let cell = |set: &str, style, text| {
        format!("<w:tc><w:tcPr>{set}</w:tcPr><w:p>{}</w:p></w:tc>", run(style, text))
    };
    let rows = [
        cell("", "<w:b/>", "Tier") + &cell("", "<w:b/>", "Days"),
        cell(r#"<w:vMerge w:val="restart"/>"#, "", "Hot") + &cell("", "", "30"),
        cell("<w:vMerge/>", "", "") + &cell("", "", "60"),
    ];
    let body = format!(
        r#"<w:p><w:pPr><w:pStyle w:val="1"/></w:pPr>{}</w:p>{}<w:tbl><w:tr>{}</w:tr></w:tbl>"#,
        run("", "Terms"),
        item(0, "保存") + &item(1, "logs") + &item(1, "traces") + &item(0, "费用"),
        rows.join("</w:tr><w:tr>")
    );
    let document = read("a.docx", docx(&body)).unwrap();
    assert_eq!(
        document.text,
        "Terms\n\n第一条 保存\n  (a) logs\n  (b) traces\n第二条 费用\n\nTier | Days\nTier: Hot | Days: 30\nTier: Hot | Days: 60"
    );
    assert_eq!(document.structure.sections.len(), 1);
}

#[test]
fn slides_come_in_the_order_shown_with_their_charts_and_notes() {
    let shape = |role: &str, text: &str| {
        format!(
            r#"<sp><nvSpPr><nvPr><ph type="{role}"/></nvPr></nvSpPr><txBody><p><r><t>{text}</t></r></p></txBody></sp>"#
        )
    };
    let slide = |shapes: String| format!("<sld {NAMESPACES}>{shapes}</sld>");
    let chart = r#"<chartSpace><ser><tx><v>Share</v></tx><cat><lvl><pt idx="1"><v>Asia</v></pt></lvl>
        <lvl><pt idx="0"><v>2024</v></pt></lvl></cat>
        <val><formatCode>0%</formatCode><pt idx="1"><v>0.29</v></pt></val></ser></chartSpace>"#;
    let deck = zipped(&[
        ("_rels/.rels", &links(&[("1", "officeDocument", "ppt/presentation.xml")])),
        (
            "ppt/presentation.xml",
            &format!(
                r#"<presentation {NAMESPACES}><sldIdLst><sldId id="9" r:id="b"/><sldId id="8" r:id="a"/></sldIdLst></presentation>"#
            ),
        ),
        (
            "ppt/_rels/presentation.xml.rels",
            &links(&[("a", "slide", "slides/slide1.xml"), ("b", "slide", "slides/slide2.xml")]),
        ),
        (
            "ppt/slides/slide2.xml",
            &slide(shape("body", "Welcome") + &shape("title", "Opening") + &shape("sldNum", "1")),
        ),
        ("ppt/slides/slide1.xml", &slide(shape("title", "Sales") + r#"<chart r:id="c"/>"#)),
        (
            "ppt/slides/_rels/slide1.xml.rels",
            &links(&[("c", "chart", "../charts/chart1.xml"), ("n", "notesSlide", "../notes.xml")]),
        ),
        ("ppt/charts/chart1.xml", chart),
        ("ppt/notes.xml", &slide(shape("body", "Unaudited."))),
    ]);
    let document = read("a.pptx", deck).unwrap();
    assert_eq!(
        document.text,
        "Opening\n\nWelcome\n\nSales\n\n| Share\n2024 / Asia | Share: 29%\n\n[Notes] Unaudited."
    );
    assert_eq!(place_of(&document, "29%"), "slide 2");
}
