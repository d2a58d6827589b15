use fathom_branches::ExportRequest;
use serde_json::json;

use crate::Home;

#[test]
fn a_tree_is_a_section_for_each_line() {
    let home = Home::new(&["one\n# two"]);
    let branch = home.follow_up("main", 1, "side");
    home.rename(&branch, "[x](y)").unwrap();
    home.end_turns(Some(json!({"kind": "aborted"})));
    home.follow_up(&branch, 2, "````rs\n```");
    let markdown = |language: &str| {
        let request = ExportRequest { language: language.to_owned(), ..Default::default() };
        home.tree().markdown(&request).unwrap()
    };
    assert_eq!(
        markdown("en"),
        r"# A \<b\>title

## Main conversation

### Turn 1

> one
> # two

ONE
#### TWO

## Branch 1: \[x\](y)

From Main conversation, turn 1: “one”

### Turn 2

> side

SIDE

## Branch 2: \`\`\`\`rs

From Branch 1, turn 2: “side”

### Turn 3

> ````rs
> ```

````RS
```
````

*This answer is unfinished.*
"
    );
    assert!(markdown("zh-CN").contains("分自分支 1，第 2 轮：“side”"));
}

#[test]
fn the_headings_of_an_answer_nest_under_its_turn() {
    let home = Home::new(&[]);
    home.turn("main", "q", "# One\n\nTwo\nlines\n---\n\n```sh\n# comment\n```\n\n> ###### Six #\n");
    home.turn("main", "q", "#### Deep enough");
    let request = ExportRequest { session: "main".into(), path: true, ..Default::default() };
    let markdown = home.tree().markdown(&request).unwrap();
    assert_eq!(
        Vec::from_iter(markdown.lines().skip(1).filter(|line| line.contains(['#', '-']))),
        [
            "## Turn 1",
            "### One",
            "#### Two lines",
            "# comment",
            "> ###### Six #",
            "## Turn 2",
            "#### Deep enough"
        ]
    );
}

#[test]
fn no_cut_or_escape_hides_a_secret_from_the_mask_and_no_question_loads_anything() {
    let token = concat!("ghp_", "Zq81LmT4vBn0Xc7Rk2Wd5Hy9Pa3Fs6Ju8Ge1");
    let home = Home::new(&[]);
    home.turn("main", &format!("why {token}"), "Expired.");
    let cut = format!("{} {token}\n\n<img src=a> ![b](c)", "long ".repeat(11));
    home.end_turns(Some(json!({"kind": "error", "error": {"message": format!("bad {token}")}})));
    let branch = home.follow_up("main", 1, &cut);
    for path in [false, true] {
        let request = ExportRequest { session: branch.clone(), path, ..Default::default() };
        let markdown = home.tree().markdown(&request).unwrap();
        assert!(!markdown.contains("Zq81"), "{markdown}");
        assert!(markdown.contains(r"> \<img src=a> \![b](c)"), "{markdown}");
    }
}
