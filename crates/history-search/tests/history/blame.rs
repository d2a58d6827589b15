//! Which conversation wrote each line of a file.

use std::fs;

use fathom_history_search::{BlameReply, BlameRequest, Mode, Origin, SearchRequest};
use fathom_testlog::{Log, START};
use serde_json::{Value, json};

use crate::Home;

const CART: &str = "\
function total(items, discount) {
  const sum = items.reduce((all, item) => all + item.price, 0)
  if (discount) {
    return applyDiscount(sum, discount.percentage, 'rounded')
  }

  return sum
}
";

struct Project {
    home: Home,
    hour: i64,
}

impl Project {
    /// A project in which the session `a` wrote [`CART`].
    fn new() -> Self {
        let mut project = Self { home: Home::of(&[]), hour: 0 };
        project.session("a", |log| {
            log.call("write", &json!({"file_path": "src/cart.js", "content": CART}), Ok("Created"))
        });
        project
    }

    fn session(&mut self, id: &str, work: impl FnOnce(&mut Log) -> &mut Log) -> &mut Self {
        self.hour += 1;
        let cwd = self.home.path().join("shop");
        let mut log =
            Log::with_header(id, cwd.to_str().unwrap(), START + self.hour * 3_600_000, &json!({}));
        log.begin().user("user", &format!("Question of {id}"));
        work(&mut log).answer("All done.").end();
        // The folder's name does not matter, and the directory may have any characters.
        log.cwd = "/shop".into();
        log.save(self.home.path()).unwrap();
        self
    }

    fn reply(&self, file: &str, text: &str) -> BlameReply {
        let path = self.home.path().join(file.split(':').next().unwrap());
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        let request = BlameRequest {
            file: file.into(),
            cwd: Some(self.home.path().into()),
            ..Default::default()
        };
        let [indexed, scanned] = [Mode::Once, Mode::NoIndex]
            .map(|mode| self.home.open(mode).blame(&request, &|| false).unwrap());
        assert_eq!(json!(indexed), json!(scanned));
        indexed
    }

    /// A letter for each line: its session, `?` for a possibility, or `-`.
    fn blame(&self, file: &str, text: &str) -> String {
        let letter = |origin: Origin| match origin {
            Origin::Written(change) => change.session.session_id.clone(),
            Origin::Possible(_) => "?".into(),
            Origin::Unknown => "-".into(),
        };
        self.reply(file, text).lines.into_iter().map(|line| letter(line.origin)).collect()
    }
}

fn edit(old: &str, new: &str) -> Value {
    json!({"file_path": "src/cart.js", "old_string": old, "new_string": new})
}

#[test]
fn a_line_has_its_conversation_the_question_and_the_reason() {
    let mut project = Project::new();
    let why = json!({"type": "reasoning", "text": "A **gift** has no price."});
    project.session("b", |log| {
        log.step(
            Some(why),
            "edit",
            &edit("item.price", "(item.price ?? 0)"),
            Ok("Done"),
            &Value::Null,
        )
    });
    let text = CART.replace("item.price", "(item.price ?? 0)") + "// by hand\n";
    assert_eq!(project.blame("shop/src/cart.js", &text), "abaaaaaa-");
    let lines = &json!(project.reply("shop/src/cart.js:2-99", &text))["lines"];
    let fields = |line: &Value| {
        json!(["line", "sessionId", "seq", "turn", "asked", "reason"].map(|name| line.get(name)))
    };
    assert_eq!(fields(&lines[0]), json!([2, "b", 4, 1, "Question of b", "A gift has no price."]));
    assert_eq!(fields(&lines[1]), json!([3, "a", 4, 1, "Question of a", "All done."]));
    assert_eq!(lines[7].get("sessionId"), Some(&Value::Null));

    let request = SearchRequest { blame: Some("src/cart.js".into()), ..Default::default() };
    let listed = project.home.search(&request);
    assert_eq!(listed.results[0].hits[0].blame.as_ref().unwrap().lines, "1, 3-8");
    assert_eq!(listed.blame.unwrap().unwritten.as_deref(), Some("9"));
}

#[test]
fn it_survives_reformatting_and_a_moved_checkout_or_file() {
    let project = Project::new();
    let split = CART.replace(
        "(sum, discount.percentage, 'rounded')",
        "(\n\tsum,\n\tdiscount.percentage,\n\t\"rounded\",\n);",
    );
    assert_eq!(project.blame("shop/src/cart.js", &split.replace('\n', "\r\n")), "a".repeat(12));
    let joined = CART.replace("{\n    return", "{ return").replace("')\n  }", "') }");
    assert_eq!(project.blame("elsewhere/src/cart.js", &joined), "a".repeat(6));
    assert_eq!(project.blame("shop/lib/basket.js", CART), "a".repeat(8));
    assert_eq!(project.blame("other/src/cart.js", "let other = 1\nreturn sum\n}\n"), "---");
}

#[test]
fn moving_or_rewriting_a_line_is_not_writing_it_but_changing_it_is() {
    let mut project = Project::new();
    let sum = CART.lines().nth(1).unwrap().to_owned() + "\n";
    let moved = CART.replace(&sum, "").replace("  return sum", &format!("{sum}  return sum"));
    project.session("b", |log| {
        log.call("edit", &edit(&sum, ""), Ok("Done"));
        log.call("edit", &edit("  return sum", &format!("{sum}  return sum")), Ok("Done"))
    });
    let whole = format!("// Sums a cart.\n{moved}");
    project.session("c", |log| {
        log.call("write", &json!({"file_path": "src/cart.js", "content": whole}), Ok("Updated"))
    });
    assert_eq!(project.blame("shop/src/cart.js", &whole), "caaaaaaaa");
    assert_eq!(
        project.blame("shop/src/cart.js", &whole.replace("(discount) {", "(discount > 0) {")),
        "ca-aaaaaa"
    );
}

#[test]
fn of_equal_lines_each_has_its_own_author() {
    let mut project = Project::new();
    let added = "}\nfunction net(items) {\n  const sum = gross(items)\n  return sum\n}";
    let meta = json!({"diffs": [{"oldText": "  return sum\n}", "newText": format!("  return sum\n{added}")}]});
    project.session("b", |log| log.step(None, "edit", &edit("}", added), Ok("Done"), &meta));
    assert_eq!(
        project.blame("shop/src/cart.js", &format!("{}{added}\n", &CART[..CART.len() - 2])),
        "aaaaaaaabbbb"
    );
}

#[test]
fn a_failed_edit_wrote_nothing_and_a_command_only_may_have() {
    let mut project = Project::new();
    project.session("b", |log| {
        log.call("edit", &edit("return sum", "return sum * 1000"), Err("not read"))
    });
    let text = CART.replace("return sum", "return sum * 1000") + "// by hand\n";
    assert_eq!(project.blame("shop/src/cart.js", &text), "aaaaa--a-");
    project.session("c", |log| {
        log.call("bash", &json!({"command": "sed -i '7s/$/ * 1000/' src/cart.js"}), Ok(""))
    });
    assert_eq!(project.blame("shop/src/cart.js", &text), "aaaaa-?a-");
    let line = &json!(project.reply("shop/src/cart.js:7", &text))["lines"][0];
    assert_eq!((&line["sessionId"], &line["possible"]["sessionId"]), (&Value::Null, &json!("c")));
}

#[test]
fn a_bad_file_or_line_is_named() {
    let project = Project::new();
    project.reply("shop/a.txt", "one\n");
    fs::write(project.home.path().join("shop/a.bin"), "\0").unwrap();
    for (file, cause) in [
        ("a.txt:2", "no such lines"),
        ("a.txt:0", "no such lines"),
        ("gone.txt", "gone.txt"),
        ("a.bin", "not UTF-8"),
        (".", "folder"),
    ] {
        let request = BlameRequest { file: file.into(), ..Default::default() };
        let error =
            project.home.open(Mode::Once).blame(&request, &|| false).unwrap_err().to_string();
        assert!(error.contains(cause), "{file}: {error}");
    }
}

#[test]
fn brackets_count_only_where_they_change_the_meaning() {
    let mut project = Project::new();
    let text = "if (denied) return refuse(request)\nconst width = (base + padding) * count\n";
    project.session("b", |log| {
        log.call("write", &json!({"file_path": "a.js", "content": text}), Ok("Created"))
    });
    let changed =
        "if (denied) {\n  return refuse(request)\n}\nconst width = base + padding * count\n";
    assert_eq!(project.blame("shop/a.js", changed), "bb--");
}

#[test]
fn lines_that_were_moved_to_another_file_keep_their_author() {
    let mut project = Project::new();
    project.session("b", |log| {
        log.call("edit", &edit(CART, ""), Ok("Done")).call(
            "write",
            &json!({"file_path": "src/total.js", "content": CART}),
            Ok("Created"),
        )
    });
    assert_eq!(project.blame("shop/src/total.js:1-4", CART), "aaaa");
}

#[test]
fn a_long_file_of_equal_lines_is_its_writer_s() {
    let mut project = Project::new();
    let text =
        String::from_iter((0..3000).map(|id| format!("{{\n\"id\": {id},\n\"ok\": true\n}},\n")));
    project.session("b", |log| {
        log.call("write", &json!({"file_path": "a.json", "content": text}), Ok("Created"))
    });
    let by_hand = "{\n\"other\": 1\n}\n".repeat(50);
    assert_eq!(project.blame("shop/a.json:160-", &(by_hand + &text)), "b".repeat(11_991));
}

#[test]
fn a_patch_of_two_files_in_another_directory_is_of_those_files() {
    let mut project = Project::new();
    let tree = project.home.path().join("tree");
    let (tax, fee) = ("const taxRate = lookUp(region)\n", "const flatFee = courier.price\n");
    let patch = format!(
        "*** Begin Patch\n*** Add File: tax.js\n+{tax}*** Update File: fee.js\n@@\n-old\n+{fee}*** End Patch"
    );
    let meta = json!({"diffs": [{"path": "fee.js", "oldText": "old\n", "newText": fee}]});
    project.session("b", |log| {
        log.event("workspace-root/change", &json!({"cwd": tree}));
        log.step(None, "apply_patch", &json!({"patch": patch}), Ok("Success."), &meta)
    });
    let line = &json!(project.reply("tree/fee.js", fee))["lines"][0];
    assert_eq!((&line["sessionId"], &line["seq"]), (&json!("b"), &json!(5)));
    let changers = |file: std::path::PathBuf| {
        let request = SearchRequest { file: file.to_str().map(Into::into), ..Default::default() };
        project.home.search(&request).results.len()
    };
    assert_eq!(
        [tree, project.home.path().join("shop")].map(|it| changers(it.join("tax.js"))),
        [1, 0]
    );
}

#[test]
fn a_patch_that_stopped_did_not_write_what_it_skipped() {
    let mut project = Project::new();
    let fee = "const flatFee = courier.price\n";
    let patch = format!(
        "*** Begin Patch\n*** Add File: a.js\n+a\n*** Add File: fee.js\n+{fee}*** End Patch"
    );
    let stopped = "Patch stopped after 1 of 2 operations.\nCompleted:\nA a.js\nNot executed:\n- operation 2 (add fee.js)";
    project.session("b", |log| log.call("apply_patch", &json!({"input": patch}), Ok("Success.")));
    project.session("c", |log| log.call("apply_patch", &json!({"input": patch}), Ok(stopped)));
    assert_eq!(project.blame("shop/fee.js", fee), "b");
}
