//! Every secret here is made up, and put together at run time so that no scanner takes it for one.

use fathom_secrets::mask;

/// `length` characters of `alphabet`, in an order that looks random.
fn random(alphabet: &str, length: usize) -> String {
    let pick =
        |at: usize| alphabet.as_bytes()[(at * at * 7 + at * 31 + 3) % alphabet.len()] as char;
    (0..length).map(pick).collect()
}

fn mixed(length: usize) -> String {
    random("a1Bc2De3Fg4Hi5Jk6Lm7No8Pq9Rs0TuVwXyZb", length)
}

fn hex(length: usize) -> String {
    random("0a1b2c3d4e5f67890", length)
}

#[test]
fn a_key_is_known_by_its_shape_wherever_it_stands() {
    let join = |parts: &[&str]| parts.concat();
    for key in [
        join(&["gh", "p_", &mixed(36)]),
        join(&["gh", "s_", &mixed(36)]),
        join(&["github", "_pat_", &mixed(22), "_", &mixed(59)]),
        join(&["gl", "pat-", &mixed(20)]),
        join(&["sk", "-proj-", &mixed(48)]),
        join(&["sk", "-ant-api03-", &mixed(80)]),
        join(&["sk", "-", &hex(32)]),
        join(&["AK", "IA", &random("ABCDEFG234567", 16)]),
        join(&["LT", "AI", &mixed(20)]),
        join(&["AK", "ID", &mixed(32)]),
        join(&["AI", "za", &mixed(35)]),
        join(&["ya", "29.", &mixed(60)]),
        join(&["xo", "xb-1234567890-", &mixed(24)]),
        join(&["hooks.slack", ".com/services/T0123/B0456/", &mixed(24)]),
        join(&["123456789", ":AA", &mixed(33)]),
        join(&["sk", "_live_", &mixed(24)]),
        join(&["S", "G.", &mixed(22), ".", &mixed(43)]),
        join(&["S", "K", &hex(32)]),
        join(&["np", "m_", &mixed(36)]),
        join(&["py", "pi-", &mixed(70)]),
        join(&["h", "f_", &mixed(34)]),
        join(&["dop", "_v1_", &hex(64)]),
        join(&["hv", "s.", &mixed(24)]),
        join(&["ey", "J", &mixed(20), ".eyJ", &mixed(40), ".", &mixed(43)]),
    ] {
        for around in ["{}", "Use {} now.", "密钥{}已失效", "(`{}`)"] {
            assert_eq!(mask(&around.replace("{}", &key)), around.replace("{}", "[secret]"));
        }
        assert_eq!(mask(&format!("\x1b[31m{key}\x1b[0m")), "[secret]");
        for code in ["\x1b[m\x0f", "\x1b7", "\x1bM", "\x1b[?2026$p", "\x1b[0\"q"] {
            assert_eq!(mask(&format!("{code}{key}")), "[secret]");
        }
        let cut_short = ["\x1b[31 ", "\x1b[(", "\x1b[1;3\"", "\x1b[0,"];
        let spelled = [r"\u001b[32m", r"\033[m", "^[[1;32m", "[32m", r"ok\n", "k%3D"];
        for before in cut_short.into_iter().chain(spelled) {
            assert_eq!(mask(&format!("{before}{key}")), format!("{before}[secret]"));
        }
        // A key that begins with digits may take the last digit of the code with it.
        let masked = mask(&format!("Bearer%20{key}")).into_owned();
        assert!(matches!(&*masked, "Bearer%20[secret]" | "Bearer%2[secret]"), "{masked:?}");
    }
}

#[test]
fn a_colour_does_not_part_a_name_from_its_value() {
    let value = mixed(10);
    assert_eq!(mask(&format!("\x1b[1mPassword:\x1b[m\x0f {value}")), "Password: [secret]");
    assert!(!mask(&format!(r"\u001b[1mPassword:\u001b[0m {value}")).contains(&value));
}

#[test]
fn a_password_is_known_by_what_stands_before_it() {
    let values = [mixed(14), format!("{}/{}+", mixed(20), mixed(18)), format!("{}#!x", mixed(10))];
    let anywhere = [
        "DB_PASSWORD={}",
        "export AWS_SECRET_ACCESS_KEY={}\nnext",
        "aws_secret_access_key = {}",
        "12: api_key: {}",
        r#"{"client_secret": "{}", "id": 7}"#,
        r#"{\"accessToken\":\"{}\"}"#,
        "connect(user='app', password='{}')",
        "Server=db;Password={};Pooling=true",
        "AccountName=a;AccountKey={};Suffix=b",
        "//registry.example/:_authToken={}",
        "https://a.example/?access_token={}&page=2",
        "login --password {} --verbose",
        "mysql -u root -p{} shop",
        "curl -s -u admin:{} https://a.example",
        "CREATE USER a IDENTIFIED BY '{}';",
        "machine a.example login me password {}",
        "<password>{}</password>",
        "My password is {} for now",
        "**Password:** `{}`",
        "数据库密码是{}，请保密",
        "X-Api-Key: {}",
        r#"const apiKey: string = "{}""#,
        r#"const API_KEY: &str = "{}";"#,
        "- name: DB_PASSWORD\n  value: {}",
        r#"{"name": "DB_PASSWORD", "value": "{}"}"#,
        r#"<add key="ApiKey" value="{}"/>"#,
        "define('DB_PASSWORD', '{}');",
        r#"source.setPassword("{}");"#,
        "${DB_PASSWORD:-{}}",
        "The password is **{}**.",
        "The password for the admin is {}",
        "| password | {} |",
        "password: |\n  {}",
        "postgres://shop:{}@db/shop",
        "Connect to mysql://root:{}@db",
        "requirepass {}",
        "auth=('admin', '{}')",
    ];
    let cases = values.iter().flat_map(|value| anywhere.map(|around| (around, value.as_str())));
    let token = mixed(30);
    for (around, value) in cases.chain([
        ("postgres://shop:{}@db:5432/shop", "hunter"),
        ("redis://:{}@cache", "p@ss1"),
        ("Authorization: Bearer {}", &token),
        ("-H 'authorization: Basic {}'", &token),
        ("PGPASSWORD={} psql", "letmein"),
        ("password: {}", "swordfish"),
        ("password: {}\nport: 1", "Winter.Sun2024"),
        ("password: {}", "correct_horse_battery"),
        ("The password is {}", "rXhBfmbFOiVr"),
        (r#"{"name":"DB_PASSWORD","value":"{}"}"#, "letmein"),
        ("db.example:5432:shop:admin:{}", "letmein"),
        ("password: {}", "k9x&Lm2;Qz77"),
        ("AWS_SECRET_ACCESS_KEY={}", &format!("/{}", mixed(39))),
        ("token={}&page=2", &mixed(900)),
        ("Connect to mysql://root:{}", "Xk29fLq"),
        ("https://{}@git.example/a", &token),
        ("https://a.example/map?key={}", &token),
        ("edit app/.env\n<<<<<<<\n{}\n=======", "Ol9dPa5s"),
        ("password = \"{}\"", "correct horse battery"),
    ]) {
        assert_eq!(mask(&around.replace("{}", value)), around.replace("{}", "[secret]"));
    }
}

#[test]
fn a_private_key_is_masked_however_it_is_printed_or_cut() {
    let [begin, end] =
        ["BEGIN", "END"].map(|mark| format!("-----{mark} RSA PRIVATE {}-----", "KEY"));
    let lines = [begin, mixed(64), mixed(64), mixed(64), "Ab1=".into(), end];
    let numbered: Vec<_> = (1..).zip(&lines).map(|(at, line)| format!("{at}: {line}")).collect();
    assert_eq!(mask(&numbered.join("\n")), "1: [secret]");
    for prefix in ["keys/id.pem:2:", "certs/a.key-7-", "web-1  | "] {
        let masked = mask(&format!("{prefix}{}", lines.join(&format!("\n{prefix}")))).into_owned();
        assert!(lines[1..5].iter().all(|line| !masked.contains(line)), "{masked}");
    }
    for key in [lines.join("\n"), lines.join("\\n"), lines[..3].join("\r\n"), lines[2..].join("\n")]
    {
        assert_eq!(mask(&format!("key ({key}).")), "key ([secret]).");
    }
}

#[test]
fn code_and_prose_about_secrets_are_left_alone() {
    let (commit, request) = (format!("commit {}", hex(40)), format!("request={} ok", hex(16)));
    for text in [
        "password = self.password",
        "def login(user: str, password: str, token: Optional[str] = None):",
        "let token = lexer.next_token();",
        "connect(password=password, secret=get_secret())",
        "api_key = os.environ['API_KEY']",
        "DB_PASSWORD=${DB_PASSWORD}",
        "OPENAI_API_KEY=your-key-here",
        "PWD=/home/dev",
        r#"fields = ["password", "username"]"#,
        "check_password(sha256sum) | password | required |",
        "Open http://localhost:8080",
        "max_tokens: 4096, sort_key = 'created_at'",
        "The password is wrong, and the token is expired.",
        "if password == other {",
        "postgres://user:password@localhost/db and https://a.example:8080/@me",
        "a sk-learn-compatible task-runner-configuration",
        "请输入密码：然后回车",
        &commit,
        &request,
    ] {
        assert_eq!(mask(text), text);
    }
}
