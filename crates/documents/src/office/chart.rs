//! Writes the figures behind a chart as a table, and the words of a SmartArt diagram as a list.

use std::collections::BTreeMap;

use roxmltree::Node;

use super::package::{Link, Package, Xml, parse};
use crate::builder::Builder;

use crate::{Error, labels, number};

/// Writes the chart or diagram that `node` refers to, if it does.
pub(super) fn write(
    builder: &mut Builder,
    package: &mut Package,
    links: &[Link],
    node: Node,
) -> Result<(), Error> {
    let id = if node.name() == "relIds" { node.get("dm") } else { node.link() };
    let Some(link) = links.iter().find(|link| Some(&*link.id) == id) else { return Ok(()) };
    let xml = package.part(&link.target)?;
    let tree = parse(&xml)?;
    let named = |name| tree.descendants().filter(move |node| node.name() == name);
    for paragraph in named("p") {
        builder.item(0, "-", &texts(paragraph, "t").concat());
    }
    let (mut headers, mut rows) = (vec![String::new()], BTreeMap::<usize, Vec<String>>::new());
    let mut categories = None;
    for series in named("ser") {
        let own = series.child("cat").or(series.child("xVal")).map(names).unwrap_or_default();
        // The series of a scatter chart need not share their first column.
        if categories.as_ref().is_some_and(|shared| *shared != own) {
            flush(builder, &mut headers, &mut rows);
        }
        for (index, value) in
            series.child("val").or(series.child("yVal")).map(points).unwrap_or_default()
        {
            let row = rows
                .entry(index)
                .or_insert_with(|| vec![own.get(&index).cloned().unwrap_or_default()]);
            row.resize(headers.len(), String::new());
            row.push(value);
        }
        headers.push(series.child("tx").map(|name| texts(name, "v").join(" ")).unwrap_or_default());
        categories = Some(own);
    }
    flush(builder, &mut headers, &mut rows);
    Ok(())
}

fn flush(
    builder: &mut Builder,
    headers: &mut Vec<String>,
    rows: &mut BTreeMap<usize, Vec<String>>,
) {
    builder.table(headers);
    std::mem::take(rows).values().for_each(|row| builder.row(row));
    headers.truncate(1);
}

fn texts<'a>(node: Node<'a, 'a>, name: &str) -> Vec<&'a str> {
    node.descendants().filter(|node| node.name() == name).filter_map(|node| node.text()).collect()
}

/// The name of each category. An outer level, such as the year, is given only where it changes.
fn names(data: Node) -> BTreeMap<usize, String> {
    let mut levels = data.descendants().filter(|node| node.name() == "lvl").map(points);
    let mut names = levels.next().unwrap_or_else(|| points(data));
    for level in levels {
        for (index, name) in &mut names {
            let outer = level.range(..=index).next_back().map_or("", |(_, outer)| outer);
            *name = labels::joined([outer, name].into_iter());
        }
    }
    names
}

fn points(data: Node) -> BTreeMap<usize, String> {
    let format = texts(data, "formatCode").pop();
    let point = |point: Node| {
        let text = point.child("v")?.text()?;
        let value = format
            .zip(text.parse().ok())
            .map_or(text.into(), |(format, value)| number::shown(value, format));
        Some((point.get("idx")?.parse().ok()?, value))
    };
    data.descendants().filter(|node| node.name() == "pt").filter_map(point).collect()
}
