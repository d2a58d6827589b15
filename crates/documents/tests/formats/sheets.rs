//! CSV and Excel files, as people and spreadsheets save them.

use crate::{links, place_of, read, text_of, zipped};

const ROWS: &str = "service | GB | codec\nservice: gateway | GB: 900 | codec: lz4\nservice: orders | GB: 700 | codec: zstd";

#[test]
fn csv_reads_the_same_however_it_is_saved() {
    let clean = "service,GB,codec\ngateway,900,lz4\norders,700,zstd\n";
    for saved in [
        clean.to_owned(),
        clean.replace(',', ";").replace('\n', "\r\n"),
        clean.replace(',', "\t"),
        clean.replace(',', " , "),
        format!("\u{feff}sep=|\n{}", clean.replace(',', "|")),
        clean.replace('\n', ",,\n,,,,\n"),
        clean.replace('\n', "\n\n"),
        clean.replace("gateway", "\"gateway\""),
    ] {
        assert_eq!(text_of("a.csv", &saved), ROWS, "{saved:?}");
    }
}

#[test]
fn titles_and_notes_are_kept_and_are_not_headers() {
    let saved = "Log volumes, by service\nExported by;Ann\n\nservice;GB;codec\ngateway;900,5;lz4\n\norders;700,25;zstd\n\nSource: metering\n";
    let document = read("a.csv", saved).unwrap();
    assert!(
        document.text.starts_with("Log volumes, by service\nExported by | Ann\n\nservice | GB"),
        "{}",
        document.text
    );
    assert_eq!(place_of(&document, "service: orders | GB: 700,25 | codec: zstd"), "row 7");
    assert!(document.text.ends_with("zstd\nSource: metering"));
}

#[test]
fn a_second_table_has_its_own_headers_and_a_table_may_have_none() {
    let two = "tier,2023,2024\nhot,10,12\ncold,3,4\n\nregion,staff,sites\nAsia,40,2\n";
    assert!(text_of("a.csv", two).ends_with("tier: cold | 2023: 3 | 2024: 4\n\nregion | staff | sites\nregion: Asia | staff: 40 | sites: 2"));
    assert_eq!(
        text_of("a.csv", "gateway,900,lz4\norders,700,zstd"),
        "gateway | 900 | lz4\norders | 700 | zstd"
    );
}

#[test]
fn a_row_of_units_joins_the_header_and_a_record_without_figures_does_not() {
    let last_row = |second: &str| {
        text_of("a.csv", format!("tier,price\n{second}\nhot,23\ncold,4"))
            .lines()
            .last()
            .unwrap()
            .to_owned()
    };
    assert_eq!(last_row(",$"), "tier: cold | price / $: 4");
    assert_eq!(last_row("name,per GB"), "tier / name: cold | price / per GB: 4");
    assert_eq!([last_row("warm,n/a"), last_row("warm,not known")], ["tier: cold | price: 4"; 2]);
}

#[test]
fn a_record_is_not_taken_for_a_header_nor_swallowed_by_a_quotation_mark() {
    for (saved, last_row) in [
        ("Item,Cost\nRent,1200\n\nTravel,2000\nMisc,150", "Item: Misc | Cost: 150"),
        ("Rent,2000\nFood,300", "Food | 300"),
        ("Region,2024\nWest,300", "Region: West | 2024: 300"),
        (
            "Region,Sales,Cost\nNorth,1,2\n\nWest,n/a,n/a\nEast,50,60",
            "Region: East | Sales: 50 | Cost: 60",
        ),
        ("Name\tSaid\tStars\nAnn\t\"Great\t5\nBob\tok\t3\n", "Name: Bob | Said: ok | Stars: 3"),
    ] {
        assert_eq!(text_of("a.csv", saved).lines().last(), Some(last_row), "{saved}");
    }
}

fn xlsx(rows: &str, after: &str) -> Vec<u8> {
    xlsx_with(rows, after, &[])
}

fn xlsx_with(rows: &str, after: &str, parts: &[(&str, &str)]) -> Vec<u8> {
    let styles = r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="&quot;$&quot;#,##0.00"/>
        <numFmt numFmtId="165" formatCode="0.0,,&quot;M&quot;"/><numFmt numFmtId="166" formatCode="00000"/></numFmts>
        <cellXfs><xf numFmtId="0"/><xf numFmtId="10"/><xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="165"/><xf numFmtId="166"/></cellXfs></styleSheet>"#;
    zipped(&[parts, &[
        ("_rels/.rels", &links(&[("1", "officeDocument", "xl/workbook.xml")])),
        (
            "xl/workbook.xml",
            r#"<workbook xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"><sheets><sheet name="Costs" sheetId="1" r:id="s"/></sheets></workbook>"#,
        ),
        ("xl/_rels/workbook.xml.rels", &links(&[("s", "worksheet", "worksheets/sheet1.xml")])),
        ("xl/styles.xml", styles),
        (
            "xl/worksheets/sheet1.xml",
            &format!("<worksheet><sheetData>{rows}</sheetData>{after}</worksheet>"),
        ),
    ]].concat())
}

fn word(place: &str, text: &str) -> String {
    format!(r#"<c r="{place}" t="inlineStr"><is><t>{text}</t></is></c>"#)
}

fn number(place: &str, style: u32, value: &str) -> String {
    format!(r#"<c r="{place}" s="{style}"><v>{value}</v></c>"#)
}

#[test]
fn a_number_has_the_unit_of_its_format_and_all_its_digits() {
    for (style, value, expected) in [
        (0, "0.30000000000000004", "0.3"),
        (0, "12345678901234", "12345678901234"),
        (1, "0.0725", "7.25%"),
        (2, "45360", "2024-03-09"),
        (3, "-0.0245", "-$0.0245"),
        (4, "2500000", "2500000"),
        (5, "2134", "02134"),
    ] {
        let book = xlsx(&format!(r#"<row r="1">{}</row>"#, number("A1", style, value)), "");
        assert_eq!(text_of("a.xlsx", book), format!("Costs\n\n{expected}"));
    }
}

#[test]
fn merged_cells_head_and_name_all_that_they_cover() {
    let rows = [
        word("B2", "Storage costs"),
        word("B4", "Tier") + &word("C4", "Price"),
        word("C5", "list") + &word("D5", "ours"),
        word("B6", "Hot") + &number("C6", 0, "23") + &number("D6", 0, "21"),
        number("C7", 0, "22") + r#"<c r="D7"><f>C7*0.9</f></c>"#,
        word("XFD1048576", "stray"),
    ];
    let merged =
        ["B2:D2", "B4:B5", "C4:D4", "B6:B7"].map(|area| format!(r#"<mergeCell ref="{area}"/>"#));
    let book = xlsx(
        &format!("<row>{}</row>", rows.join("</row><row>")),
        &format!("<mergeCells>{}</mergeCells>", merged.concat()),
    );
    let document = read("a.xlsx", book).unwrap();
    assert_eq!(
        place_of(&document, "Tier: Hot | Price / list: 23 | Price / ours: 21"),
        "sheet Costs, row 6"
    );
    assert_eq!(
        place_of(&document, "Tier: Hot | Price / list: 22 | Price / ours: =C7*0.9"),
        "sheet Costs, row 7"
    );
    assert_eq!(place_of(&document, "stray"), "sheet Costs, row 1048576");
}

#[test]
fn a_raised_or_struck_part_of_a_cell_stays_apart() {
    let rich = |row: u32, plain: &str, setting: &str, text: &str| {
        let runs =
            format!("<r><t>{plain}</t></r><r><rPr>{setting}</rPr><t>{text}</t></r><r><t>!</t></r>");
        format!(r#"<row r="{row}"><c r="A{row}" t="inlineStr"><is>{runs}</is></c></row>"#)
    };
    let rows = rich(1, "10", r#"<vertAlign val="superscript"/>"#, "6")
        + &rich(2, "35", "<strike/>", "40")
        + &rich(3, "R&amp;", r#"<strike val="0"/><vertAlign val="baseline"/>"#, "D");
    assert_eq!(text_of("a.xlsx", xlsx(&rows, "")), "Costs\n\n10⁶!\n35~~40~~!\nR&D!");
}

#[test]
fn comments_and_text_boxes_follow_their_sheet() {
    let document = read("a.xlsx", xlsx_with(&format!("<row>{}</row>", word("A1", "Prices")), "", &[
        ("xl/worksheets/_rels/sheet1.xml.rels", &links(&[("1", "comments", "../c.xml"), ("2", "drawing", "../d.xml")])),
        ("xl/c.xml", r#"<comments><comment ref="C12"><text><t>Without tax</t></text></comment></comments>"#),
        ("xl/d.xml", "<wsDr><twoCellAnchor><from><row>2</row></from><p><t>Up 5%</t></p><p><t>in July</t></p></twoCellAnchor></wsDr>"),
    ])).unwrap();
    assert_eq!(place_of(&document, "[Comment on C12] Without tax"), "sheet Costs, row 12");
    assert_eq!(place_of(&document, "[Text box] Up 5% in July"), "sheet Costs, row 3");
}

#[test]
fn a_group_of_columns_keeps_its_name_in_csv() {
    for top in [",2023,,2024,\nSegment", "Segment,2023,,2024,\n"] {
        let text = text_of(
            "a.csv",
            format!("{top},Sales,Profit,Sales,Profit\nCloud,12,1,15,2\nDevices,8,,7,3"),
        );
        assert!(
            text.ends_with("Devices | 2023 / Sales: 8 | 2024 / Sales: 7 | 2024 / Profit: 3"),
            "{text}"
        );
    }
}

#[test]
fn a_raised_part_of_an_ods_cell_stays_apart() {
    let content = r#"<office:document-content><style:style style:name="T1"><style:text-properties style:text-position="super 58%"/>
        </style:style><table:table table:name="Costs"><table:table-row><table:table-cell office:value-type="string"><text:p>10<text:span
        text:style-name="T1">6</text:span></text:p></table:table-cell></table:table-row></table:table></office:document-content>"#;
    let file = zipped(&[
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest/>"),
        ("content.xml", content),
    ]);
    assert_eq!(text_of("a.ods", file), "Costs\n\n10⁶");
}
