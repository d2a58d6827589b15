//! The Chinese help. A test in `program.rs` fails when a help text is missing here.

/// Each English text, exactly as clap prints it, and its translation.
pub const HELP: &[(&str, &str)] = &[
    // The headings and phrases that clap adds.
    ("Usage:", "用法："),
    ("Commands:", "命令："),
    ("Arguments:", "参数："),
    ("Options:", "选项："),
    ("[OPTIONS]", "[选项]"),
    ("<COMMAND>", "<命令>"),
    ("[COMMAND]", "[命令]"),
    ("Possible values:", "可选值："),
    ("[possible values: ", "[可选值："),
    ("[default: ", "[默认："),
    ("[env: ", "[环境变量："),
    ("Print help", "显示帮助"),
    ("Print help (see more with '--help')", "显示帮助（用 --help 查看详情）"),
    ("Print help (see a summary with '-h')", "显示帮助（用 -h 查看摘要）"),
    ("Print version", "显示版本"),
    ("Print this message or the help of the given subcommand(s)", "显示本帮助，或指定命令的帮助"),
    ("Print help for the subcommand(s)", "要查看帮助的命令"),
    // Other agents.
    (
        "Go on with a conversation in the agent that had it, in its folder",
        "在原来的 Agent 和目录中继续一段对话",
    ),
    ("Only print the command", "只打印命令"),
    (
        "List the other agents, or choose who sees the history of one",
        "列出其他 Agent，或设置谁能看到某个 Agent 的历史",
    ),
    ("The agent to choose for", "要设置的 Agent"),
    ("What to do with its history", "如何处理它的历史"),
    ("Do not read it, and delete its index", "不读取，并删除它的索引"),
    ("Show it only to you, in the dialog and the terminal", "只在搜索框和终端中显示给你自己"),
    ("Let models and programs search it too", "允许模型和程序也搜索它"),
    (
        "Whose conversations to read [default: all that are found; with --home or --sessions-dir, dsh]",
        "读取哪些 Agent 的对话 [默认：找到的全部；指定 --home 或 --sessions-dir 时为 dsh]",
    ),
    // Fathom's headings and closing notes.
    ("Global options:", "全局选项："),
    ("A new run:", "新的调研："),
    ("Model and search:", "模型与搜索："),
    (
        "A server of the OpenAI chat protocol, in place of dsh; its key is read from FATHOM_MODEL_KEY",
        "兼容 OpenAI 对话协议的服务，用来代替 dsh；密钥从 FATHOM_MODEL_KEY 读取",
    ),
    ("The model that plans, writes and verifies", "负责规划、撰写和核验的模型"),
    ("The model that researches [default: the same]", "负责检索的模型 [默认：同上]"),
    (
        "Without dsh: the search service [default: the first that has a key]",
        "不使用 dsh 时的搜索服务 [默认：第一个设置了密钥的]",
    ),
    (
        "Without dsh: a SearXNG instance, or another address for that service",
        "不使用 dsh 时的 SearXNG 实例地址，或所选搜索服务的其他地址",
    ),
    (
        "Without dsh: the settings file [default: settings.json in Fathom's folder]",
        "不使用 dsh 时的设置文件 [默认：Fathom 目录下的 settings.json]",
    ),
    ("Verify a finished run's report again", "重新核验已完成调研的报告"),
    ("Research only the reference files", "只调研参考文件，不联网"),
    (
        "Let the client start research runs, which cost tokens and reach the web",
        "允许客户端发起调研（会消耗 token 并联网）",
    ),
    ("Host:", "DSH："),
    (
        "Exit status: 0 found or passed, 1 nothing found or failed, 2 error.",
        "退出码：0 表示找到或通过，1 表示未找到或未通过，2 表示出错。",
    ),
    (
        "In a terminal, a line typed during the run steers it. Ctrl-C interrupts it, and --resume goes on.",
        "在终端中，调研期间输入一行文字即可引导调研。按 Ctrl-C 中断，之后可用 --resume 继续。",
    ),
    (
        "\
Examples:
  fathom search pool timeout            both words, in any form
  fathom search '\"read replica\"' -mysql   a phrase, and not a word
  fathom search --exact 'fn main('      substrings, in one message
  fathom search --failed --tool bash    commands that failed
  fathom search --file src/pool.rs      conversations that changed a file
  fathom search pool --agent claude,codex   only those agents' conversations
  fathom search 连接池 --since 7d
  fathom search --semantic 为什么连接会超时   also what was said in other words, or in English",
        "\
示例：
  fathom search 连接池 超时                  同时包含两个词
  fathom search '\"只读副本\"' -mysql          包含短语，并排除一个词
  fathom search --exact 'fn main('           在同一条消息中精确匹配
  fathom search --failed --tool bash         执行失败的命令
  fathom search --file src/pool.rs           修改过某个文件的对话
  fathom search 连接池 --since 7d            只搜索最近 7 天
  fathom search pool --agent claude,codex    只搜索这些 Agent 的对话
  fathom search --semantic 为什么连接会超时  也能找到其他说法或英文内容",
    ),
    // Commands.
    (
        "Search, research and branches for DeepSeek Harness",
        "DeepSeek Harness 的搜索、调研和分支工具",
    ),
    ("Find what was said and done in past conversations", "搜索历史对话及其中的工具调用"),
    ("List conversations, newest first", "列出对话，最新的在前"),
    (
        "Say which conversation wrote each line of a file, and why",
        "查看文件的每一行由哪个对话写入，以及原因",
    ),
    ("Print one conversation", "输出一个对话"),
    ("Print a conversation and its branches as Markdown", "以 Markdown 输出一个对话及其分支"),
    ("Bring the index up to date (search does this by itself)", "更新索引（搜索时也会自动更新）"),
    (
        "Research a topic, or follow, steer, abort or resume a run",
        "调研一个主题，或跟踪、引导、中止、继续一次调研",
    ),
    (
        "Prove a research run's citations again, offline and without a model",
        "重新核验一次调研的引用，无需联网和模型",
    ),
    (
        "Export a conversation or a research report as Markdown or one HTML file, or a report as Word or BibTeX",
        "把对话或调研报告导出为 Markdown 或单个 HTML 文件，报告还可导出为 Word 或 BibTeX",
    ),
    (
        "Print the text that research would store of a file or a web page",
        "输出文件或网页的文本，与调研读到的一致",
    ),
    (
        "Copy over what dsh-deepsearch and dsh-nested-followups have stored",
        "导入 dsh-deepsearch 和 dsh-nested-followups 保存的数据",
    ),
    (
        "Show versions, paths, the index's state and unreadable logs",
        "显示版本、路径、索引状态和无法读取的日志",
    ),
    ("Speak the plugin's protocol on standard input and output", "通过标准输入输出提供插件协议"),
    (
        "Offer search, read, blame, reports and audit to an MCP client, on standard input and output",
        "通过标准输入输出向 MCP 客户端提供搜索、读取、溯源、报告和审计",
    ),
    ("Print a completion script for a shell", "输出命令补全脚本"),
    ("The shell", "所用的 shell"),
    // Shared options.
    (
        "The DSH home [default: $DSH_HOME, else ~/.dsh]",
        "DSH 主目录 [默认：$DSH_HOME，否则为 ~/.dsh]",
    ),
    ("Fathom's own folder [default: <home>/fathom]", "Fathom 的数据目录 [默认：<主目录>/fathom]"),
    (
        "The session logs, if the host keeps them elsewhere [default: <home>/sessions]",
        "会话日志的目录，DSH 把日志存放在别处时使用 [默认：<主目录>/sessions]",
    ),
    ("Print JSON", "输出 JSON"),
    (
        "Go by meaning as well as by words, across languages, with a local model",
        "用本地模型同时按语义搜索，可跨语言",
    ),
    (
        "That model: a name on the hub, or a folder [default: the last one used, else a multilingual MiniLM]",
        "嵌入模型：模型仓库中的名称，或本地目录 [默认：上次用的模型，否则为多语言 MiniLM]",
    ),
    (
        "A mirror to download it from [default: $HF_ENDPOINT, else Hugging Face]",
        "下载模型所用的镜像 [默认：$HF_ENDPOINT，否则为 Hugging Face]",
    ),
    (
        "Keep no index: every search is exact and reads the logs",
        "不使用索引：每次搜索都直接读取日志并精确匹配",
    ),
    ("Questions, answers, the current title and summaries", "提问、回答、当前标题和摘要"),
    ("Also tool calls and their results", "另含工具调用及其输出"),
    (
        "Also reasoning, system prompts and injected text",
        "再加上思考过程、系统提示词以及注入的上下文",
    ),
    // Options of search.
    (
        "Words, \"phrases\", a OR b and -exclusions, or a whole question",
        "关键词、\"完整短语\"、a OR b、-排除词，或一个完整的问题",
    ),
    (
        "Every term must occur in one message as a substring; the most hits come first",
        "精确匹配：每个词都须原样出现在同一条消息中；匹配最多的排在最前",
    ),
    (
        "Read the logs and write nothing; implies --exact",
        "直接读取日志，不写入任何文件；隐含 --exact",
    ),
    (
        "Only conversations, or only the reports or the evidence of research; may be repeated",
        "只搜索对话、调研报告或调研证据；可多次指定",
    ),
    (
        "Only sessions that began in this directory, or in the workspace of this name [default: all]",
        "只搜索在此目录或同名工作区中开始的会话 [默认：all，即全部]",
    ),
    ("Only this session, by id or unique prefix", "只搜索这个会话，可用 ID 或其唯一前缀"),
    (
        "From this day on: 2026-03-01, 2026/3/1, 2026年3月1日 or 7d",
        "开始日期：2026-03-01、2026/3/1、2026年3月1日 或 7d",
    ),
    ("Up to and including this day", "结束日期（含当天）"),
    ("Only this kind of text; may be repeated", "只搜索这类文本；可多次指定"),
    ("Which text to search; `all` reads the logs", "搜索哪些文本；`all` 会直接读取日志"),
    ("Search subagent sessions too", "同时搜索子代理的会话"),
    ("The most sessions and research runs to show", "最多显示多少个会话和调研"),
    ("The most hits to show for each", "每个结果最多显示多少条匹配"),
    (
        "Read a query from each line of standard input, and print a line of JSON for each",
        "从标准输入逐行读取查询，每个查询输出一行 JSON",
    ),
    (
        "The query is a regular expression; it ignores case, unless it starts with (?-i)",
        "按正则表达式搜索；不区分大小写，除非以 (?-i) 开头",
    ),
    (
        "Only turns answered by a model with this in its name",
        "只搜索由名称中含有此文字的模型回答的轮次",
    ),
    (
        "Only the calls and results of this tool, such as bash or edit",
        "只搜索这个工具的调用和输出，例如 bash 或 edit",
    ),
    ("Only tool calls that failed, and their results", "只搜索失败的工具调用及其输出"),
    (
        "Only sessions that changed this file, subagents included: its path, or the end of that",
        "只搜索修改过此文件的会话（含子代理）：填写完整路径或路径的结尾部分",
    ),
    (
        "The file, alone or with its lines: src/pool.rs:12 or src/pool.rs:12-20",
        "文件，可附带行号：src/pool.rs:12 或 src/pool.rs:12-20",
    ),
    ("Read the logs and write nothing", "直接读取日志，不写入任何文件"),
    (
        "A run's folder or a report in it, or a session id or a unique prefix of one",
        "调研目录或其中的一份报告，也可以是会话 ID 或其唯一前缀",
    ),
    (
        "Leave keys, tokens and passwords in a conversation as they are",
        "不隐去对话中的密钥、令牌和密码",
    ),
    ("Reports and evidence", "报告和证据"),
    // Options of read, tree, index and import.
    ("A session id, or a unique prefix of one", "会话 ID，或其唯一前缀"),
    ("Only the messages in which every term occurs", "只输出包含全部关键词的消息"),
    ("The most characters of text to print", "最多输出多少个字符"),
    (
        "Only the message with this number, as search shows it, and its neighbours",
        "只输出此编号（见搜索结果）的消息及其前后的消息",
    ),
    ("How many neighbours on each side [default: 4]", "前后各输出多少条消息 [默认：4]"),
    ("Start at the message with this number", "从此编号的消息开始"),
    ("Skip this many characters of it", "跳过该消息开头的这么多个字符"),
    (
        "Which text to print [default: messages, or tools around a tool's call or result]",
        "输出哪些文本 [默认：messages；--around 指向工具调用或输出时为 tools]",
    ),
    (
        "The id of a conversation or of one of its branches, or a unique prefix of one",
        "对话或其分支的 ID，或其唯一前缀",
    ),
    (
        "Only the path from the start of the conversation to the end of that branch",
        "只输出从对话开头到该分支末尾的路径",
    ),
    ("Read every log again", "重新读取全部日志"),
    (
        "The folder of dsh-deepsearch's config.json [default: ~/.dsh-deepsearch]",
        "dsh-deepsearch 的 config.json 所在的目录 [默认：~/.dsh-deepsearch]",
    ),
    ("Only say what would be copied", "只列出将会导入的内容"),
    // Options of audit, export and extract.
    ("The run's folder, or a report in it", "调研目录，或其中的一份报告"),
    (
        "The format [default: by the ending of --output, else markdown]",
        "格式 [默认：根据 --output 的扩展名判断，否则为 markdown]",
    ),
    (
        "The report, by its file name [default: the final one, or else those of all rounds]",
        "报告的文件名 [默认：最终报告，没有则为各轮报告]",
    ),
    ("A new file to write, in place of standard output (-)", "写入这个新文件，而不是标准输出（-）"),
    ("Overwrite that file if it exists", "文件已存在时覆盖它"),
    ("The report's own text", "报告原文"),
    ("An entry for each work that it cites", "所引用的每篇文献各一个条目"),
    ("A Word document, with the quotes as footnotes", "Word 文档，引文作为脚注"),
    (
        "One page that needs nothing else, in which citations open their passages",
        "独立的单个网页，点击引用即可查看原文",
    ),
    (
        "A web page, PDF, Office file, CSV or text: its path, or an http or https address",
        "网页、PDF、Office 文件、CSV 或文本：填写路径，或 http、https 地址",
    ),
    (
        "A local or private host that may be reached, as HOST or HOST:PORT; may be repeated",
        "允许访问的本地或内网主机，写作 HOST 或 HOST:PORT；可多次指定",
    ),
    // Options of research.
    (
        "With --steer or --extend: what the run is to heed",
        "与 --steer 或 --extend 同用：给调研的引导",
    ),
    (
        "Ask questions and take notes on standard input [default: when it is a terminal]",
        "通过标准输入回答问题和引导调研 [默认：标准输入是终端时开启]",
    ),
    ("What to research", "调研主题"),
    (
        "Go on with a run that failed, was aborted or was interrupted",
        "继续一次失败、已中止或已中断的调研",
    ),
    ("Give a finished run one more round", "为已完成的调研再搜一轮"),
    ("Watch a run that another engine holds", "跟踪另一个引擎中正在进行的调研"),
    ("Leave --note for a run's next step", "用 --note 引导调研的下一步"),
    ("Stop a run, keeping its finished rounds", "中止调研，保留已完成的轮次"),
    ("List runs, newest first", "列出调研，最新的在前"),
    (
        "Put a JSON list of claims to the verifier, and print its judgements",
        "核验 JSON 列表中的论断，并输出判定结果",
    ),
    (
        "Run exactly this many rounds, with a report for each and no questions (a deep search)",
        "固定轮数（深度搜索）：每轮一份报告，不向你提问",
    ),
    (
        "1: 3 sub-questions, up to 2 rounds. 2: 4, up to 3. 3: 6, up to 4 [default: 2]",
        "深度。1：3 个子问题，最多 2 轮；2：4 个，最多 3 轮；3：6 个，最多 4 轮 [默认：2]",
    ),
    ("The decision or use that the answer serves", "用途：调研结果将用于什么决定或场合"),
    (
        "A question of your own, in place of a plan; may be repeated",
        "自拟问题，代替自动生成的计划；可多次指定",
    ),
    ("A file of questions, one a line", "问题列表文件，每行一个"),
    (
        "A PDF, Office or text file, or a folder of them, to read and cite; may be repeated",
        "供读取和引用的 PDF、Office、文本文件或其所在目录；可多次指定",
    ),
    ("Also read the reference files that the settings name", "同时读取设置中指定的参考资料"),
    ("Draw on no earlier run and no past conversation", "不使用以往的调研和历史会话"),
    ("Offer the plan for approval", "先确认计划再开始"),
    ("Add an adversarial review, as review.md", "追加一次批判性评审，保存为 review.md"),
    ("Ask no clarifying questions", "不提澄清问题"),
    ("Write no final report", "不撰写最终报告"),
    ("Have no model judge the claims", "不用模型核验论断"),
    (
        "A DSH profile that has Fathom, whose settings apply [default: the first that has it, of web, headless, sdk and the rest]",
        "装有 Fathom 的 DSH 配置，调研使用其中的设置 [默认：按 web、headless、sdk、其他的顺序，取第一个装有 Fathom 的]",
    ),
    ("The dsh program", "dsh 程序的路径"),
];
