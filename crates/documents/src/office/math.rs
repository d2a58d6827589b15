//! Writes an Office formula on one line, as `(a+b)/2` or `x²`.

use roxmltree::Node;

use super::package::Xml;
use crate::script::{self, operand};

pub(super) fn linear(node: Node) -> String {
    let part = |name| node.child(name).map(linear).unwrap_or_default();
    let parts = |name, between| node.all(name).map(linear).collect::<Vec<_>>().join(between);
    let sign = |properties, name, usual| {
        node.child(properties).and_then(|set| set.value(name)).unwrap_or(usual)
    };
    let scripts = || script::subscript(&part("sub")) + &script::power(&part("sup"));
    match node.name() {
        "t" => node.text().unwrap_or("").into(),
        "f" if sign("fPr", "type", "") == "noBar" => {
            format!("{} choose {}", part("num"), part("den"))
        }
        // It is set off, since 3½ is not 31/2.
        "f" => format!(" {}/{} ", operand(&part("num")), operand(&part("den"))),
        "sSup" | "sSub" | "sSubSup" => part("e") + &scripts(),
        "sPre" => scripts() + &part("e"),
        "nary" => format!("{}{} {}", sign("naryPr", "chr", "∫"), scripts(), part("e")),
        "rad" => match part("deg") {
            degree if degree.is_empty() => format!("√{}", operand(&part("e"))),
            degree => format!("({})^(1/{})", part("e"), operand(&degree)),
        },
        "d" => {
            let inner = parts("e", sign("dPr", "sepChr", "|"));
            format!("{}{}{}", sign("dPr", "begChr", "("), inner.trim(), sign("dPr", "endChr", ")"))
        }
        "func" => format!("{} {}", part("fName"), part("e")),
        "limLow" => part("e") + &script::subscript(&part("lim")),
        "limUpp" => part("e") + &script::power(&part("lim")),
        "m" => parts("mr", "; "),
        "mr" => parts("e", ", "),
        "eqArr" => parts("e", "; "),
        "oMathPara" => parts("oMath", "; "),
        "del" => String::new(),
        _ => node.children().map(linear).collect(),
    }
}
