//! PDFs, drawn as their makers draw them.

use fathom_documents::Error;

use crate::{place_of, read, text_of};

/// A PDF whose pages have these instructions. `/L` is a Latin font, and `/C` a Chinese one.
fn pdf_with(pages: &[String], trailer: &str) -> Vec<u8> {
    let kids: String = (0..pages.len()).map(|page| format!("{} 0 R ", 5 + 2 * page)).collect();
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        format!("<</Type/Pages/Kids[{kids}]/Count {}/MediaBox[0 0 600 800]/Resources<</Font<</L 3 0 R/C 4 0 R>>>>>>", pages.len()),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>".into(),
        "<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<</Type/Font\
         /Subtype/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>\
         /FontDescriptor<</Type/FontDescriptor/FontName/STSong-Light/Flags 6>>>>]>>".into(),
    ];
    for page in pages {
        objects.push(format!("<</Type/Page/Parent 2 0 R/Contents {} 0 R>>", objects.len() + 2));
        objects.push(format!("<</Length {}>>\nstream\n{page}\nendstream", page.len()));
    }
    let (mut file, mut table) = ("%PDF-1.4\n".to_owned(), String::new());
    for (number, object) in (1..).zip(&objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let (size, start) = (objects.len() + 1, file.len());
    format!("{file}xref\n0 {size}\n0000000000 65535 f \n{table}trailer\n<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{start}\n%%EOF").into_bytes()
}

fn pdf(pages: &[String]) -> Vec<u8> {
    pdf_with(pages, "")
}

fn at(x: u32, y: u32, text: &str) -> String {
    format!("BT /L 10 Tf {x} {y} Td ({text}) Tj ET\n")
}

fn column(x: u32, top: u32, lines: &[&str]) -> String {
    (0..).zip(lines).map(|(at_line, line)| at(x, top - 12 * at_line, line)).collect()
}

const LEFT: [&str; 3] = [
    "The channel was dredged twice in the spring,",
    "and the pilots agreed that the well-known im-",
    "provement would last until the storms of the",
];
const RIGHT: [&str; 3] = [
    "winter came and filled it again, as was well-",
    "known to everyone who had ever worked at the",
    "mouth of the river in a bad year for the silt.",
];
const SENTENCE: &str = "The channel was dredged twice in the spring, and the pilots agreed that the well-known \
    improvement would last until the storms of the winter came and filled it again, as was well-known to everyone \
    who had ever worked at the mouth of the river in a bad year for the silt.";
const PICTURE: &str = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q\n";

#[test]
fn columns_are_read_down_however_they_are_drawn() {
    let down = column(50, 600, &LEFT) + &column(320, 600, &RIGHT);
    let across = (0..3).map(|n| {
        at(50, 600 - 12 * n, LEFT[n as usize]) + &at(320, 600 - 12 * n, RIGHT[n as usize])
    });
    assert_eq!(text_of("a.pdf", pdf(&[down])), SENTENCE);
    assert_eq!(text_of("a.pdf", pdf(&[across.collect()])), SENTENCE);
}

#[test]
fn a_sentence_crosses_a_page_and_its_running_heads() {
    let page = |number: u32, lines| {
        at(50, 770, "Harbour Review")
            + &column(50, 600, lines)
            + &at(300, 30, &format!("Page {number} of 2"))
    };
    let document = read("a.pdf", pdf(&[page(1, &LEFT), page(2, &RIGHT)])).unwrap();
    assert_eq!(document.text, format!("Harbour Review\n\n{SENTENCE}"));
    assert_eq!([place_of(&document, "storms"), place_of(&document, "winter")], ["p. 1", "p. 2"]);
}

#[test]
fn headings_that_are_drawn_first_go_to_their_places() {
    let heading = |y, text| format!("BT /L 16 Tf 50 {y} Td ({text}) Tj ET\n");
    let page = heading(700, "Costs")
        + &heading(600, "Risks")
        + &at(50, 670, "It costs four million a year.")
        + &at(50, 570, "The silt may come back.")
        + &at(50, 540, "So may the ice.");
    let document = read("a.pdf", pdf(&[page])).unwrap();
    assert!(
        document.text.starts_with("Costs\n\nIt costs four million a year.\n\nRisks\n\nThe silt"),
        "{}",
        document.text
    );
    assert_eq!(document.structure.sections.len(), 2);
}

#[test]
fn raised_figures_stay_raised_and_faked_bold_is_read_once() {
    let page = "BT /L 10 Tf 50 600 Td (We took 450) Tj /L 7 Tf 4 Ts (3) Tj /L 10 Tf 0 Ts ( cores of CO) Tj /L 7 Tf -2 Ts (2) Tj 0 Ts ET\n";
    let bold = at(50, 500, "Total 1100") + "BT /L 10 Tf 50.3 500 Td (Total 1100) Tj ET";
    assert_eq!(
        text_of("a.pdf", pdf(&[page.to_owned() + &bold])),
        "We took 450³ cores of CO₂\n\nTotal 1100"
    );
}

#[test]
fn chinese_lines_join_without_a_space() {
    let line = |y, text: &str| {
        let hex: String = text.encode_utf16().map(|unit| format!("{unit:04x}")).collect();
        format!("BT /C 10 Tf 50 {y} Td <{hex}> Tj ET\n")
    };
    let page = line(600, "航道在春季疏浚了两次，引航") + &line(586, "员都认为效果很好。");
    assert_eq!(text_of("a.pdf", pdf(&[page])), "航道在春季疏浚了两次，引航员都认为效果很好。");
}

#[test]
fn rows_carry_their_headers_with_or_without_rules_and_over_a_page() {
    let row =
        |y, cells: [&str; 3]| at(55, y, cells[0]) + &at(205, y, cells[1]) + &at(355, y, cells[2]);
    let body = row(580, ["lz4", "2.1", "675"])
        + &row(560, ["zstd", "2.9", "510"])
        + &row(540, ["xz", "4.2", "4"]);
    let table = row(600, ["Codec", "Ratio", "Speed"]) + &body;
    let rules: String = (0..4)
        .flat_map(|y| [50, 200, 350].map(|x| format!("{x} {} 150 20 re S\n", 535 + 20 * y)))
        .collect();
    for page in [table.clone(), table.clone() + &rules] {
        let text = text_of("a.pdf", pdf(&[page]));
        assert!(text.contains("\nCodec: zstd | Ratio: 2.9 | Speed: 510\n"), "{text}");
    }
    let next_page = body.replace("zstd", "brotli");
    assert!(text_of("a.pdf", pdf(&[table.clone(), next_page.clone()])).contains("\nbrotli | 2.9"));
    let at_the_foot = format!("1 0 0 1 0 -420 cm {table}");
    let document = read("a.pdf", pdf(&[at_the_foot, next_page])).unwrap();
    assert_eq!(place_of(&document, "Codec: brotli | Ratio: 2.9"), "p. 2");
}

#[test]
fn scanned_pages_are_named_and_a_wholly_scanned_file_is_refused() {
    let stamped = PICTURE.to_owned() + &at(50, 20, "Scanned by CamScanner");
    assert_eq!(read("a.pdf", pdf(&[PICTURE.into(), stamped])), Err(Error::Scanned));
    let partly = read("a.pdf", pdf(&[column(50, 600, &LEFT), PICTURE.into()])).unwrap();
    assert_eq!(partly.metadata.scanned_pages, [2]);
    let with_ocr = format!("{PICTURE}3 Tr {}", column(50, 600, &LEFT));
    assert_eq!(read("a.pdf", pdf(&[with_ocr])).unwrap().metadata.scanned_pages, [0; 0]);
}

#[test]
fn a_locked_or_broken_file_is_refused_with_the_cause() {
    let key = "ab".repeat(32);
    let lock = format!("/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{key}>/U<{key}>>>");
    assert_eq!(read("a.pdf", pdf_with(&[at(50, 600, "Secret")], &lock)), Err(Error::Password));
    assert!(matches!(read("a.pdf", "%PDF-1.7\nthe download broke"), Err(Error::Incomplete)));
}

#[test]
fn a_head_that_counts_years_is_kept_on_each_page() {
    let page = |year| {
        at(50, 770, &format!("Fiscal year {year}"))
            + &at(50, 600, "Revenue rose.")
            + &at(50, 30, "VAT 20%")
    };
    let text = text_of("a.pdf", pdf(&[2021, 2022, 2023].map(page)));
    assert_eq!([text.matches("Fiscal year").count(), text.matches("VAT 20%").count()], [3, 1]);
}

#[test]
fn a_header_over_several_columns_of_a_statement_heads_each() {
    let row = |y, name: &str, cells: [&str; 4]| {
        let cells = (0..).zip(cells).map(|(x, cell)| at(200 + 80 * x, y, cell));
        at(50, y, name) + &cells.collect::<String>()
    };
    let page = at(50, 630, "It was so.")
        + &at(210, 612, "Three months ended")
        + &at(372, 612, "Nine months ended")
        + &row(600, "", ["2024", "2023", "2024", "2023"])
        + &at(180, 586, "$")
        + &row(586, "Sales", ["85,777", "81,797", "296,105", "293,787"])
        + &row(572, "Costs", ["46,099", "45,384", "159,301", "165,066"]);
    let text = text_of("a.pdf", pdf(&[page]));
    let expected = "\nSales | Three months ended / 2024: $ 85,777 | Three months ended / 2023: 81,797 \
        | Nine months ended / 2024: 296,105 | Nine months ended / 2023: 293,787";
    assert!(text.contains(expected), "{text}");
}

#[test]
fn an_amount_that_wraps_in_its_cell_is_whole_and_two_amounts_stay_two() {
    for (lines, expected) in [
        (["1,234,567,8", "90.12"], "1,234,567,890.12"),
        (["1,234.5", "0"], "1,234.50"),
        (["-", "12,345.00"], "-12,345.00"),
        (["12", "3,456"], "12 3,456"),
        (["1,200", "50"], "1,200 50"),
    ] {
        let mut page = column(205, 558, &lines);
        for (y, cells) in
            [(610, ["Item", "Now", "Then"]), (580, ["Sales", "9", "8"]), (550, ["Profit", "", "7"])]
        {
            for (x, cell) in [50, 200, 350].into_iter().zip(cells) {
                page += &format!("{}{x} {} 150 30 re S\n", at(x + 5, y, cell), y - 10);
            }
        }
        let text = text_of("a.pdf", pdf(&[page]));
        assert!(text.ends_with(&format!("Item: Profit | Now: {expected} | Then: 7")), "{text}");
    }
}
