//! Every error and notice, under the code that programs see and its HTTP status.
//!
//! A sentence says what happened and, where there is something to do, what the user can do. Runs store
//! notices by name, so an entry that has been released keeps its name and its arguments.

use super::define::{Argument, Template};
use crate::Language;

catalogue! {
    INVALID_PARAMS 400 {
        // Any request.
        BadParams { method: String, detail: String } "{method}: {detail}" "{method} 的参数有误（{detail}）"
        BodyNotJson { detail: String } "The body is not JSON: {detail}" "请求体不是 JSON（{detail}）"
        BodyNotAnObject {} "The body must be a JSON object." "请求体必须是 JSON 对象。"
        BodyTooDeep { limit: usize }
            "The body may be nested {limit} levels deep at most."
            "请求体最多只能嵌套 {limit} 层。"
        TooManyTopics { limit: usize }
            "A stream may follow {limit} topics at most."
            "一个事件流最多只能订阅 {limit} 个主题。"
        EmptyArgument { name: String } "{name} must not be empty" "{name} 不能为空"

        // Search and blame.
        BadRegex { part: String }
            "the regular expression is not valid at “{part}”; put \\ before a symbol to search for the symbol itself"
            "正则表达式在“{part}”处有误；如要搜索符号本身，请在它前面加 \\"
        RegexUnpaired { part: String }
            "the regular expression has a bracket without its partner at “{part}”; add the partner, or put \\ before it"
            "正则表达式在“{part}”处括号不成对；请补全括号，或在它前面加 \\"
        RegexUnsupported { part: String }
            "a regular expression cannot look ahead, look behind or refer back, as at “{part}”; leave that part out"
            "正则表达式不支持前瞻、后顾和反向引用（“{part}”）；请去掉这部分"
        RegexTooLarge {}
            "the regular expression is too large; use smaller repeat counts"
            "正则表达式过大；请减小重复次数"
        FiltersConflict {}
            "a filter for tools is given, but tool calls are left out of the search; drop one of the two"
            "指定了工具筛选条件，但搜索范围不含工具调用；请去掉其中一个"
        NoSuchLines { path: String, lines: usize }
            "{path} has no such lines; give a line from 1 to {lines}, or a range such as 1-{lines}"
            "{path} 没有这些行；请给出 1 到 {lines} 之间的行号，或形如 1-{lines} 的范围"
        CannotBlame { path: String, cause: Box<Notice> } "{path}: {cause}" "{path}：{cause}"

        // Other agents.
        AgentIsOff { agent: String, name: String }
            "the history of {agent} is switched off; `fathom agents {name} private` lets it be read"
            "{agent} 的历史已关闭；运行 `fathom agents {name} private` 可允许读取"
        AgentNotShared { agent: String, name: String }
            "the user has not let models and programs see the history of {agent}; they can with `fathom agents {name} shared`"
            "用户尚未允许模型和程序查看 {agent} 的历史；可运行 `fathom agents {name} shared` 允许"
        AgentNotFound { agent: String, path: String }
            "{agent} has no history at {path}"
            "在 {path} 没有找到 {agent} 的历史"
        DshIsAlwaysShared {} "this setting is for other agents than DSH" "此设置只适用于 DSH 以外的 Agent"
        CannotResume { id: String }
            "no command can go on with {id}; a conversation of DSH is opened in DSH, with Ctrl/Cmd+Shift+K"
            "没有可继续 {id} 的命令；DSH 的对话请在 DSH 中按 Ctrl/Cmd+Shift+K 打开"

        // Branches.
        QuestionEmpty {} "the question is empty" "问题为空"
        QuestionTooLong { count: usize, limit: usize }
            "the question has {count} characters and the limit is {limit}; shorten it"
            "问题有 {count} 个字符，上限为 {limit}；请缩短"
        NameTooLong { count: usize, limit: usize }
            "the name has {count} characters and the limit is {limit}; shorten it"
            "名称有 {count} 个字符，上限为 {limit}；请缩短"
        TooManyAttachments { limit: usize }
            "a question may have at most {limit} attachments" "一个问题最多带 {limit} 个附件"
        AttachmentRefused { name: String, cause: Box<Notice> } "{name}: {cause}" "{name}：{cause}"
        ModelNotOffered { model: String }
            "DSH does not offer the model {model}; choose another" "DSH 没有提供模型 {model}；请另选一个"
        ModelTakesNoImages { model: String }
            "{model} cannot read images; choose another model, or remove the image"
            "{model} 不能读取图片；请换一个模型，或移除图片"
        NotABranch {} "this is the main conversation, not a branch" "这是主对话，不是分支"
        NoSuchTurn { turn: u32 } "this conversation has no turn {turn}" "该对话没有第 {turn} 轮"

        // Starting research.
        TopicEmpty {} "the topic is empty; say what to research" "主题为空；请写明要调研什么"
        TextTooLong { what: Box<Notice>, limit: usize }
            "a {what} may have at most {limit} characters"
            "{what}最多 {limit} 个字符"
        TooManyQuestions { limit: usize } "give at most {limit} questions" "最多只能给出 {limit} 个问题"
        TooManyPaths { limit: usize }
            "give at most {limit} reference paths; name their folder"
            "最多只能给出 {limit} 个参考资料路径；请改为指定它们所在的目录"
        BadReferencePath { path: String, cause: Box<Notice> }
            "reference path {path}: {cause}"
            "参考资料路径 {path}：{cause}"
        AgentSearchWithConversation {}
            "an agent search has the web, so it is given no conversation; start a deep search instead"
            "Agent 搜索会访问网络，因此不能读取会话；请改用深度搜索"
        ConversationUnusable { cause: Box<Notice> }
            "cannot research from that conversation: {cause}"
            "无法基于该对话调研：{cause}"
        NotBase64 { detail: String } "data is not base64: {detail}" "数据不是 base64 编码（{detail}）"
        NoSuchUpload { id: String } "\"{id}\" is not the id of an upload" "“{id}”不是上传文件的标识"
        UploadTooLarge { name: String, mib: u64 } "{name} is larger than {mib} MiB" "{name} 超过 {mib} MiB"
        OtherVersion { version: String }
            "the profile has Fathom {version}; use that version here too"
            "该配置使用的是 Fathom {version}；请在这里也使用同一版本"

        // Settings.
        BadSetting { key: String, wanted: Box<Notice>, value: String }
            "the setting {key} must be {wanted}, not {value}"
            "设置 {key} 必须是{wanted}，不能是 {value}"
        InSetting { key: String, cause: Box<Notice> } "the setting {key}: {cause}" "设置 {key}：{cause}"
        BadHost { entry: String }
            "\"{entry}\" is not a host; name each one, as in wiki.corp or 192.168.1.20:8080"
            "“{entry}”不是主机名；请逐个写明，例如 wiki.corp 或 192.168.1.20:8080"
        NoSuchModel { key: String, model: String, known: Vec<String> }
            "the setting {key} is \"{model}\", but the host has only: {known}"
            "设置 {key} 为“{model}”，但宿主只有：{known}"
        MethodNotesTooLong { path: String, bytes: u64 }
            "{path}: method notes may have at most {bytes} bytes"
            "{path}：调查方法最多 {bytes} 字节"
        BadRunList { path: String, cause: Box<Notice> }
            "{path}: {cause}; mend or delete the file"
            "{path}：{cause}；请修复或删除该文件"

        // Steering and reading a run.
        NoteEmpty {} "the note is empty" "引导内容为空"
        TooManyNotes { limit: usize } "a run takes at most {limit} notes" "一次调研最多接受 {limit} 条引导"
        FilesNeedApproval { paths: Vec<String> }
            "these files are hidden or outside the workspace, and the user has not allowed them: {paths}"
            "这些文件是隐藏文件或位于工作区之外，且未获用户允许：{paths}"
        NothingToResearch {}
            "without the web, a run needs reference files"
            "不联网的调研需要参考文件"
        NoFileRead {}
            "none of the reference files could be read, and this run does not use the web"
            "没有任何参考文件能够读取，而这次调研不联网"
        NoTranscript {} "no transcript of that step is stored" "没有保存该步骤的对话记录"
        ModelNotNamed { known: Vec<String> }
            "name a model with --model; the server lists: {known}"
            "请用 --model 指定模型；服务器列出的有：{known}"
        NoModelService {}
            "there is no model to ask; set DEEPSEEK_API_KEY, or give --model-url (modelUrl in the settings file)"
            "没有可用的模型；请设置 DEEPSEEK_API_KEY，或用 --model-url（设置文件中为 modelUrl）指定"
        NoSearchService {}
            "there is no web search; give --search-url, set TAVILY_API_KEY, BRAVE_API_KEY, BOCHA_API_KEY or DEEPSEEK_API_KEY, or use --no-web"
            "没有可用的网页搜索；请用 --search-url 指定，或设置 TAVILY_API_KEY、BRAVE_API_KEY、BOCHA_API_KEY、DEEPSEEK_API_KEY 之一，或使用 --no-web"
        SearchKeyMissing { variable: String } "that search service needs {variable}" "该搜索服务需要设置 {variable}"
        UnknownSetting { key: String } "there is no setting {key}" "没有 {key} 这项设置"
        TooLateToSteer {}
            "the run has finished; give it one more round with this note instead"
            "调研已结束；可以带上这条引导再搜一轮"
        NotAsking {} "the run is not waiting for an answer" "调研并未在等待回答"
        NoPlanOnOffer {} "the run is not waiting for its plan to be approved" "调研并未在等待计划确认"
        PlanEmpty {} "a plan needs at least one question" "计划至少需要一个问题"
        NothingToResume {} "the run has finished; it can take one more round" "调研已结束；可以再搜一轮"
        RunUnfinished {} "the run has not finished; resume it first" "调研尚未结束；请先继续完成"
        RunImported {}
            "an imported run has no evidence to build on; start a new one on its topic"
            "导入的调研没有可用的证据；请就该主题重新发起调研"
        AgentSearchHasNoRounds {}
            "an agent search has no rounds; ask on in its conversation"
            "Agent 搜索不分轮次；请在它的会话中继续提问"
        NoReportYet {} "the run has no report yet" "该调研还没有报告"
        NoSuchReport { file: String, known: Vec<String> }
            "the run has no report {file}, only {known}"
            "该调研没有报告 {file}，只有 {known}"
        NotComputable { what: String }
            "“{what}” cannot be computed; give a number in a unit of the same kind"
            "无法计算“{what}”；请输入一个数字，单位须与原来同类"
        NoSuchClaim { file: String, index: usize } "{file} has no claim {index}" "{file} 没有第 {index} 条论断"
        NoSuchEvidence { id: String } "the run has no evidence {id}" "该调研没有证据 {id}"
        ClaimIsPrivate {}
            "the claim rests on your own files or conversations, whose words are not sent to a search engine; ask for one more round with a note instead"
            "该论断依据的是你自己的文件或会话，其内容不会发给搜索引擎；请改为带上引导再搜一轮"
        NoDesktop {} "the host has no desktop; download the report instead" "宿主所在机器没有桌面；请改为下载报告"
        NothingToImport { path: String }
            "{path} has no config.json, history.json or reports of dsh-deepsearch"
            "{path} 中没有 dsh-deepsearch 的 config.json、history.json 或 reports"
    }
    PARSE_ERROR 400 {
        NotJson { detail: String }
            "the message is not JSON that can be read: {detail}"
            "无法解析该 JSON 消息（{detail}）"
    }
    BAD_DATE 400 {
        UnknownTimeZone { name: String } "\"{name}\" is not a known time zone" "“{name}”不是已知的时区"
        DatesReversed { since: String, until: String }
            "the first day, {since}, is after the last, {until}"
            "开始日期 {since} 晚于结束日期 {until}"
        NotADate { typed: String }
            "\"{typed}\" is not a date; write it like 2026-03-01, or 7d for a week ago"
            "“{typed}”不是日期；请写成 2026-03-01，或用 7d 表示一周前"
        AmbiguousDate { typed: String }
            "\"{typed}\" is ambiguous, as it does not start with a full year; write it like 2026-03-01, or 7d for a week ago"
            "“{typed}”没有以完整的年份开头，含义不明确；请写成 2026-03-01，或用 7d 表示一周前"
        NoSuchDay { typed: String }
            "\"{typed}\" is not a day of the calendar; write it like 2026-03-01, or 7d for a week ago"
            "日历上没有“{typed}”这一天；请写成 2026-03-01，或用 7d 表示一周前"
    }
    QUERY_TOO_LONG 400 {
        QueryTooLong { count: usize, limit: usize }
            "the query has {count} characters and the limit is {limit}; search for a part of it"
            "查询有 {count} 个字符，上限为 {limit}；请只搜索其中一部分"
    }
    AMBIGUOUS_SESSION 400 {
        AmbiguousSession { typed: String, ids: Vec<String> }
            "\"{typed}\" is the start of several session ids, among them {ids}; give more of it"
            "有多个会话的 id 以“{typed}”开头，例如 {ids}；请多写几位"
    }
    CANCELLED 400 {
        Cancelled {} "the request was cancelled" "请求已取消"
    }
    SESSION_NOT_FOUND 404 {
        NoSuchSession { typed: String }
            "no session has an id that starts with \"{typed}\"; search results give the ids"
            "没有 id 以“{typed}”开头的会话；搜索结果中会列出 id"
        NoSuchBranch { id: String }
            "there is no conversation or branch \"{id}\"; it may have been deleted"
            "对话或分支“{id}”不存在，可能已被删除"
    }
    RUN_NOT_FOUND 404 {
        NotARun { path: String }
            "{path} is not the folder of a research run, or has been moved or deleted"
            "{path} 不是调研目录，或已被移动、删除"
    }
    UNKNOWN_METHOD 404 {
        UnknownMethod { method: String } "there is no method \"{method}\"" "没有名为“{method}”的方法"
    }
    TREE_CHANGED 409 {
        BranchChanged {}
            "the branch has changed since it was counted; look again before you delete it"
            "该分支在统计之后又有变化；请重新查看后再删除"
        BranchHasNoAnswer {} "the branch has no answer yet" "该分支还没有回答"
        AnswerUnfinished {} "only a completed answer can be followed up" "只能对已完成的回答追问"
        NotLatestAnswer {} "only the latest answer of a branch can be continued" "只能从分支的最新回答继续"
        NothingToRetry {}
            "only the unfinished last answer of a branch can be retried"
            "只能重试分支中未完成的最后一条回答"
        TurnNotEnded { turn: u32 }
            "Turn {turn} has not ended in the host's log. Try again in a moment."
            "宿主的日志中第 {turn} 轮尚未结束，请稍后再试。"
    }
    ARCHIVED 409 {
        Archived {}
            "The conversation is archived. Restore it to ask in its tree."
            "该对话已归档。恢复后才能在它的树中提问。"
    }
    RUN_HELD 409 {
        RunHeld { path: String } "{path} is still running; follow it or abort it" "{path} 仍在运行；可以跟踪或中止它"
    }
    RUN_NOT_RUNNING 409 {
        RunNotRunning { path: String } "{path} is not running" "{path} 并未在运行"
    }
    ABORTED 409 {
        RunAborted {} "the run was aborted" "调研已中止"
    }
    TOO_LARGE 413 {
        MessageTooLarge { mib: u64 } "a message may be {mib} MiB at most" "一条消息最多 {mib} MiB"
    }
    INTERNAL 500 {
        Bug { method: String } "{method} failed on a bug in the engine" "{method} 因引擎的程序错误而失败"
        IndexDamaged { detail: String } "the index is damaged: {detail}" "索引已损坏（{detail}）"
        IndexingStopped {} "indexing has stopped" "索引已停止"
    }
    STORAGE 500 {
        AtPath { path: String, cause: Box<Notice> } "{path}: {cause}" "{path}：{cause}"
        SessionMayBeUnread { typed: String, cause: Box<Notice> }
            "session \"{typed}\" is not among those that could be read; {cause}"
            "可读取的会话中没有“{typed}”；{cause}"
    }
    STORE_FAILED 500 {
        BranchesNotSaved { path: String, cause: Box<Notice> } "{path}: {cause}" "{path}：{cause}"
    }
    RUN_DAMAGED 500 {
        RunDamaged { cause: Box<Notice> } "{cause}" "{cause}"
    }
    HOST_ERROR 502 {
        FromHost { code: String, message: String } "{message}" "{message}（{code}）"
        HostFailure { message: String, code: String } "{message} ({code})" "{message}（{code}）"
        HostHttpFailure { message: String, code: String, status: u16 }
            "{message} ({code}, HTTP {status})"
            "{message}（{code}，HTTP {status}）"
        ServiceMissing { name: String }
            "Fathom needs the host's {name} service, which this profile lacks."
            "Fathom 需要宿主的 {name} 服务，但当前配置中没有。"
        HostLacks { feature: Box<Notice>, version: String, names: Vec<String> }
            "{feature} cannot work on DSH {version}, which lacks {names}. The rest of Fathom goes on. Update Fathom, or report this with the output of \"fathom doctor\"."
            "{feature}无法在 DSH {version} 上工作：缺少 {names}。Fathom 的其余功能不受影响。请升级 Fathom，或附上“fathom doctor”的输出反馈此问题。"
        NotConfined { version: String }
            "DSH {version} did not make the branch read-only, so the question was not sent."
            "DSH {version} 未能把该分支设为只读，因此问题没有发送。"
        ServiceUnreachable { host: String, cause: Box<Notice> }
            "{host} cannot be reached: {cause}"
            "无法连接 {host}：{cause}"
        ServiceReplyUnreadable { start: String }
            "the service's reply is not what its protocol says, so check its address; the reply begins: {start}"
            "服务的回复不符合其协议，请检查地址；回复的开头是：{start}"
        SearxngWithoutJson {}
            "SearXNG refuses to answer in JSON; add json to search.formats in its settings.yml"
            "SearXNG 拒绝返回 JSON；请在它的 settings.yml 中把 json 加入 search.formats"
        TurnCutShort { kind: String } "The model's turn ended: {kind}." "模型未完成回答就结束了（{kind}）。"
        CannotSaveSettings {} "This profile cannot save settings." "当前配置无法保存设置。"
    }
    BAD_REPLY 502 {
        BadReply { method: String, detail: String }
            "the host's reply to {method} cannot be read: {detail}"
            "无法解析宿主对 {method} 的回复（{detail}）"
    }
    MODEL_FAILED 502 {
        ModelFailed { message: String } "{message}" "{message}"
        ReplyBrokenOff {} "the model's reply broke off" "模型的回复中途断开"
        SummaryCutOff {} "the summary was cut off at the model's limit" "总结在模型的长度上限处被截断"
        ReplyEmpty {} "the model's reply was empty" "模型的回复为空"
        ToolCallBroken {} "the model wrote a tool call that cannot be read" "模型写出的工具调用无法解析"
        ModelSilent { seconds: u64 } "the model sent nothing for {seconds} seconds" "模型 {seconds} 秒内没有任何响应"
        AnswersUnusable { tries: usize }
            "{tries} answers in a row were not in the form that was asked for; try again, or choose a stronger model"
            "连续 {tries} 次回答都不符合要求的格式；请重试，或换用更强的模型"
        AnswerTooLong {}
            "the model's answer was cut off at its limit again and again; lower deepsearchMaxChars or the reasoning effort"
            "模型的回答反复在长度上限处被截断；请调低 deepsearchMaxChars 或思考强度"
        ClaimsUnjudged { count: usize }
            "the verifier gave no verdict on some claims ({count})"
            "核验模型未对 {count} 条论断给出结论"
        ResearchersIdle {}
            "no researcher used a tool; choose a model that can call tools"
            "没有任何研究员调用工具；请换用支持工具调用的模型"
        ResearchersStuck {}
            "every researcher went round in circles and recorded nothing; choose a stronger fastModel"
            "所有研究员都陷入重复，没有记录任何证据；请换用更强的 fastModel"
        QuestionsRefused {}
            "the model's provider refuses every sub-question; choose another provider"
            "模型服务商拒绝了所有子问题；请换用其他服务商"
        SearchFailed { cause: Box<Notice> } "the web search failed: {cause}" "网页搜索失败：{cause}"
        SearchTimedOut { seconds: u64 } "it gave no answer in {seconds} seconds" "{seconds} 秒内没有响应"
        OutOfTime {}
            "the time limit passed before the model had answered; resuming starts it again"
            "模型尚未回答就已到达时间上限；继续调研会重新计时"
        OutOfTokens { limit: u64 }
            "the budget of {limit} tokens is spent; resuming grants a new one"
            "{limit} token 的预算已用完；继续调研会获得新的预算"
    }
    NOTHING_READ 502 {
        EveryFetchFailed { count: usize, causes: Vec<Notice> }
            "every fetch failed ({count}): {causes}"
            "{count} 次抓取全部失败：{causes}"
    }
    BUSY 503 {
        TooManyRequests { limit: usize }
            "{limit} requests are already running; try again shortly"
            "已有 {limit} 个请求在处理；请稍后再试"
        AllowanceSpent { limit: u64 }
            "runs that models started have taken their {limit} tokens for this hour; start this one from the Research page or a terminal, or raise toolTokenBudget"
            "模型发起的调研已用完本小时的 {limit} token 额度；请从调研页面或终端发起，或调高 toolTokenBudget"
        TooManyRuns { limit: usize }
            "{limit} runs are going on already; wait for one to end, or abort one"
            "已有 {limit} 个调研在进行；请等其中一个结束，或中止一个"
    }
    DISCONNECTED 503 {
        HostGone {} "the host has gone" "宿主已断开"
    }
    INTERRUPTED 503 {
        RunInterrupted {} "the run was interrupted" "调研被中断"
    }
    ENGINE_STOPPED 503 {
        EngineStopped { detail: Box<Notice> }
            "Fathom's engine stopped ({detail}). Try again."
            "Fathom 引擎已退出（{detail}），请重试。"
        EngineWasStopped {} "Fathom's engine was stopped. Try again." "Fathom 引擎已被停止，请重试。"
    }
    ENGINE_UNAVAILABLE 503 {
        SwitchedOff {} "Fathom has been switched off." "Fathom 已被关闭。"
        EngineMissing { path: String }
            "Fathom's engine is missing: there is no {path}. Install the Fathom package made for this platform, or set enginePath to a fathom program."
            "找不到 Fathom 引擎：{path} 不存在。请安装适用于本平台的 Fathom 安装包，或将 enginePath 设为 fathom 程序的路径。"
        EngineForeign { found: String, wanted: String }
            "This Fathom package is for {found}, but DSH runs on {wanted}. Install dsh-fathom-{wanted}.tgz, or build it on this machine with \"cargo xtask install\"."
            "这个 Fathom 安装包适用于 {found}，而 DSH 运行在 {wanted} 上。请安装 dsh-fathom-{wanted}.tgz，或在本机用“cargo xtask install”构建。"
        EngineBroken { path: String, detail: Box<Notice> }
            "Fathom's engine {path} does not run ({detail}). Install the Fathom package made for this platform, or correct enginePath."
            "Fathom 引擎 {path} 无法运行（{detail}）。请安装适用于本平台的 Fathom 安装包，或更正 enginePath。"
        EngineMismatch { path: String, found: String, wanted: String }
            "Fathom's engine {path} is version {found}, but the plugin needs {wanted}. Restart DSH if you have just upgraded; otherwise reinstall Fathom, or correct enginePath."
            "Fathom 引擎 {path} 的版本是 {found}，而插件需要 {wanted}。如果刚刚升级，请重启 DSH；否则请重新安装 Fathom，或更正 enginePath。"
        EngineCrashing { detail: Box<Notice> }
            "Fathom's engine keeps stopping ({detail}). It will start again when next needed. Run \"fathom doctor\" to look for the cause."
            "Fathom 引擎反复退出（{detail}），下次使用时会再次启动。可运行“fathom doctor”排查原因。"
    }
    OTHER 500 {
        // The plugin.
        NameTaken { name: String }
            "Another plugin provides {name}, so Fathom's is not in use. Remove that plugin to get Fathom's."
            "{name} 已由其他插件提供，Fathom 的同名功能未启用。移除该插件后即可使用。"
        Replaces { names: Vec<String> }
            "Fathom replaces {names}, and leaves their tools to them for as long as they run. Import their data under Plugins → Fathom, then remove them."
            "Fathom 可以取代 {names}；在它们运行期间，同名工具仍由它们提供。请在“插件 → Fathom”中导入数据，然后移除它们。"
        PartHistoryTools {} "The model's search of your history" "模型的历史搜索"
        PartResearch {} "Research" "调研"
        PartBranches {} "Asking in a branch" "分支提问"
        PartModels {} "Choosing a model, or summing up, in a branch" "在分支中选择模型或总结"
        PartAttachments {} "Attaching a file in a branch" "在分支中添加附件"
        PartPromotion {} "Promoting a branch" "将分支转为对话"
        PartPage {} "A part of Fathom's interface" "Fathom 的部分界面"
        WaitingForFile { cause: Box<Notice> }
            "The run had to wait for a file: {cause}"
            "调研需要等待一个文件：{cause}"
        FeatureFailed { name: String, detail: Box<Notice> }
            "A part of Fathom ({name}) failed: {detail}"
            "Fathom 的一部分（{name}）出错：{detail}"

        // Parts of other sentences.
        Several { causes: Vec<Notice> } "{causes}" "{causes}"
        AtLine { path: String, line: usize, cause: Box<Notice> } "{path}:{line}: {cause}" "{path}:{line}：{cause}"
        ExitStatus { status: u32 } "exit status {status}" "退出码 {status}"
        KilledBy { signal: String } "killed by {signal}" "被 {signal} 终止"
        WithOutput { cause: Box<Notice>, output: String } "{cause}: {output}" "{cause}：{output}"
        NoAnswer { seconds: u64 } "no answer in {seconds} seconds" "{seconds} 秒内没有响应"
        StrayOutput { line: String } "it wrote {line}" "它输出了 {line}"
        WordResearch {} "Research" "调研"
        WordTopic {} "topic" "主题"
        WordPurpose {} "purpose" "用途"
        WordQuestion {} "question" "问题"
        WordNote {} "note" "引导"
        WordReply {} "reply" "回答"
        WantedNumber {} "a number" "数字"
        WantedSwitch {} "true or false" " true 或 false"
        WantedText {} "text" "文本"
        WantedAddress {} "an http or https address" " http 或 https 地址"
        WantedFolder {} "a folder, and not a file" "目录，而不是文件"
        WantedPrices {}
            "lines such as \"MODEL: $0.3, 0.03, 1.2\" and \"search: $0.005\", all in one currency"
            "“模型名: ¥2, 0.2, 3”或“search: ¥0.03”这样的若干行，且币种一致"
        WordQuote { id: String, site: String } "the quote {id} from {site}" "来自 {site} 的引文 {id}"
        WordResultOf { target: String } "what was found at “{target}”" "从“{target}”获得的内容"
        WordPassageOf { name: String } "a passage of {name}" "{name} 中的一段内容"
        WordClaimNumber { number: usize } "claim {number}" "第 {number} 条论断"
        WordWorkingNote {} "one of the run's working notes" "调研过程中的一条笔记"
        WantedAbsolutePath {} "an absolute path" "绝对路径"
        WantedOneOf { choices: Vec<String> } "one of {choices}" " {choices} 之一"

        // Files.
        NoSuchFile {} "there is no such file or folder" "文件或目录不存在"
        PermissionDenied {} "permission was denied; check its owner and permissions" "没有权限；请检查它的所有者和权限"
        DiskFull {} "there is no space left on the disk; free some, and try again" "磁盘空间不足；请清理后重试"
        ReadOnlyDisk {} "the disk is read-only" "磁盘是只读的"
        FileInUse {} "another program has it open; close it there" "它正被另一个程序占用；请在该程序中关闭它"
        FileExists {} "it exists already" "已存在"
        IsAFolder {} "it is a folder" "这是一个目录"
        NotAFolder {} "a part of the path is not a folder" "路径中有一段不是目录"
        NotAFile {} "it is not a file or a folder" "不是文件或目录"
        NotAbsolute {} "it is not an absolute path" "不是绝对路径"
        TooLarge { mib: u64 } "it is larger than {mib} MiB" "大小超过 {mib} MiB"
        BadJson { detail: String } "it is not the JSON that was expected ({detail})" "JSON 内容不符合预期（{detail}）"
        NewerFormat { version: u32 }
            "format {version} needs a newer Fathom; update Fathom to read it"
            "格式 {version} 需要更新版本的 Fathom；请升级后再读取"

        // Logs and the index.
        LogUnreadable { cause: Box<Notice> } "cannot be read: {cause}" "无法读取：{cause}"
        FolderNameNotUtf8 {} "the folder's name is not UTF-8, so it is not searched" "目录名不是 UTF-8，因此未被搜索"
        DatabaseSchemaUnknown { version: String }
            "this SQLite database has a schema (number {version}) that Fathom does not know, so its conversations are not read"
            "Fathom 无法识别这个 SQLite 数据库的结构（版本 {version}），因此未读取其中的对话"
        DatabaseLacksEvent { session: String, seq: u32 }
            "session {session} has damaged or missing events, from seq {seq} or later"
            "会话 {session} 在 seq {seq} 或其后有损坏或缺失的事件"
        DatabaseSetAside {}
            "DSH set this database aside as damaged, so its conversations are not searched"
            "DSH 已将这个损坏的数据库搁置，因此未搜索其中的对话"
        ArchiveUnreadable { name: String, cause: Box<Notice> }
            "the archive {name} cannot be read: {cause}"
            "无法读取归档 {name}：{cause}"
        IndexOfOtherVersion {} "another version of Fathom wrote it" "它由另一版本的 Fathom 写入"
        IndexFailsChecksum {} "a file of it is missing, cut short or fails its checksum" "其中有文件缺失、不完整或校验失败"
        LogEmpty {} "the log is empty" "日志为空"
        LogLacksHeader {} "the header is missing" "缺少文件头"
        LogFormatUnknown { version: u32, newest: u32 }
            "format v{version} is unknown and was read as v{newest}"
            "无法识别格式 v{version}，已按 v{newest} 读取"
        LogHasJunk { at: u64 } "data at byte {at} is not zstd and was skipped" "第 {at} 字节处的数据不是 zstd，已跳过"
        LogFrameCorrupt { at: u64 } "the frame at byte {at} is corrupt" "第 {at} 字节处的数据帧已损坏"
        LogFrameHuge { at: u64, mib: usize }
            "the frame at byte {at} inflates past {mib} MiB"
            "第 {at} 字节处的数据帧解压后超过 {mib} MiB"
        LogTorn {} "the log ends in an unfinished write" "日志末尾有未写完的内容"
        LogLineInvalid { seq: u32 } "a line after seq {seq} is not a valid event" "seq {seq} 之后有一行不是有效的事件"
        LogLineHuge { seq: u32, mib: usize }
            "an event after seq {seq} is over {mib} MiB"
            "seq {seq} 之后有一个事件超过 {mib} MiB"
        LogRowInvalid { row: u32 } "row {row} is not valid JSON" "第 {row} 条记录不是有效的 JSON"
        LogRowHuge { row: u32, mib: usize } "row {row} is over {mib} MiB" "第 {row} 条记录超过 {mib} MiB"
        LogLacksBase {}
            "the file with the earlier part of this conversation is missing"
            "缺少保存该对话较早部分的文件"
        AgentSettingsUnreadable { cause: Box<Notice> }
            "no other agent's history is read, as these settings cannot be: {cause}"
            "无法读取这些设置，因此不会读取其他 Agent 的历史：{cause}"
        LogLacksEvents { seq: u32 } "events are missing from seq {seq}" "从 seq {seq} 起缺少事件"
        LogRepeatsEvent { seq: u32 } "seq {seq} is repeated" "seq {seq} 重复出现"
        WorkspacesUnreadable { cause: Box<Notice> }
            "workspace names and archived marks cannot be read: {cause}"
            "无法读取工作区名称和归档标记：{cause}"
        RunNotSearched { cause: Box<Notice> }
            "research could not be searched in full: {cause}"
            "部分调研内容未能搜索：{cause}"
        IndexLocked { path: String }
            "the index was not saved: another process holds the lock in {path}"
            "索引未保存：另一个进程持有 {path} 中的锁"
        IndexNotSaved { path: String, cause: Box<Notice> }
            "the index cannot be saved in {path} ({cause}); results are complete, but slower until --data-dir is writable"
            "无法在 {path} 中保存索引（{cause}）；结果是完整的，但在 --data-dir 可写之前会较慢"
        BranchesUnreadable { cause: Box<Notice> } "branches cannot be read: {cause}" "无法读取分支：{cause}"
        BranchesNewer {}
            "a newer Fathom has written to this file; upgrade to see and change all branches"
            "更新版本的 Fathom 写入过此文件；升级后才能查看和修改全部分支"
        BranchChangeLost { line: usize }
            "line {line} is damaged, so a change to a tree may be lost"
            "第 {line} 行已损坏，可能丢失了一次对树的修改"
        BranchesUnrecorded { count: usize }
            "some sessions of branches ({count}) are not recorded here; they are read from their logs, which do not hold a branch's name"
            "有 {count} 个分支会话没有记录在此文件中；已从日志中读出，但日志不含分支名称"

        // What to do about those.
        AdviceCheckPermissions {} "Check the file's owner and permissions." "请检查文件的所有者和权限。"
        AdviceDeleteSession {}
            "Delete the session's folder, or restore the log from a backup."
            "请删除该会话的目录，或从备份恢复日志。"
        AdviceRenameFolder {} "Rename the folder." "请重命名该目录。"
        AdviceMoveDatabase {}
            "Restore DSH's database from a backup, or move this file out of the folder to end the warning."
            "请从备份恢复 DSH 的数据库；把该文件移出此目录后，警告即消失。"
        AdviceUpdate {} "Update Fathom." "请升级 Fathom。"
        AdviceOpenInDsh {}
            "Open the session in DSH, which drops the unfinished write."
            "在 DSH 中打开该会话，未写完的内容会被丢弃。"
        AdviceRecompress {} "Recompress the log in smaller frames." "请用较小的数据帧重新压缩日志。"
        AdviceReadWithZstd {}
            "Read that event with `zstd -dc`; the rest is searched."
            "可用 `zstd -dc` 读取该事件；其余内容照常搜索。"
        AdviceRestoreLog {}
            "Restore the log from a backup if you have one; what is readable is searched."
            "如有备份，请恢复日志；可读的部分照常搜索。"
        AdviceWaitForAgent {}
            "If the agent is at work, try again in a moment. Otherwise restore the file from a backup."
            "如果该 Agent 正在运行，请稍后重试；否则请从备份恢复该文件。"
        AdviceReadInAgent {} "Read that part in the agent itself; the rest is searched." "请在该 Agent 中查看这部分内容；其余内容照常搜索。"
        AdviceMendAgentSettings {}
            "Mend or delete the file, and then choose again with `fathom agents`."
            "请修复或删除该文件，然后用 `fathom agents` 重新设置。"
        AdviceRestoreFile {} "Restore the file from a backup." "请从备份恢复该文件。"
        AdviceRestoreRun {}
            "Restore the run's folder from a backup; `fathom audit` names the damage."
            "请从备份恢复该调研目录；`fathom audit` 会指出损坏之处。"

        // Search by meaning.
        BadModelName { model: String }
            "the model \"{model}\" is neither a folder nor a name on a hub, such as owner/name"
            "模型“{model}”既不是目录，也不是模型仓库中的名称（形如 owner/name）"
        ModelNotFetched { model: String }
            "the model {model} has not been downloaded; `fathom index --semantic` fetches it"
            "模型 {model} 尚未下载；运行 `fathom index --semantic` 即可下载"
        ModelDownloadFailed { file: String, model: String, hub: String, cause: Box<Notice> }
            "cannot download {file} of the model {model} from {hub}: {cause}"
            "无法从 {hub} 下载模型 {model} 的 {file}：{cause}"
        HubOffline {} "HF_HUB_OFFLINE is set" "已设置 HF_HUB_OFFLINE"
        BadHubAddress {} "a hub's address starts with https:// and names a host" "模型仓库的地址应以 https:// 开头，并包含主机名"
        NoSuchModelFile { status: u16 }
            "there is no such public file (HTTP {status}); check the model's name"
            "没有这个公开文件（HTTP {status}）；请检查模型名称"
        HubUnreachable { cause: Box<Notice> }
            "{cause}; if the hub cannot be reached from here, name a mirror"
            "{cause}；如果这里无法访问模型仓库，请指定镜像"
        WrongChecksum {} "what arrived does not have the hub's checksum; try again" "下载内容与仓库的校验和不符；请重试"
        WrongSize {} "what arrived is not of the size announced" "下载内容的大小与声明的不符"
        ModelUnusable { path: String, cause: Box<Notice> }
            "cannot use the model's file {path}: {cause}"
            "无法使用模型文件 {path}：{cause}"
        ModelNotBert { kind: String }
            "it is a \"{kind}\" model, and only \"bert\" can be run"
            "这是“{kind}”模型，而只能运行“bert”"
        ModelNotGelu {} "only GELU with absolute positions can be run" "只能运行使用 GELU 和绝对位置编码的模型"
        ModelSizesWrong {} "its sizes are not those of a model" "其中的尺寸不是有效的模型尺寸"
        ModelModuleUnknown { kind: String } "a \"{kind}\" module cannot be run" "无法运行“{kind}”模块"
        ModelPoolingUnknown {} "only mean and CLS pooling can be run" "只支持均值池化和 CLS 池化"
        ModelTooShort { tokens: usize } "it reads fewer than {tokens} tokens" "它能读取的 token 少于 {tokens} 个"
        VectorsNotSaved { path: String, cause: Box<Notice> }
            "cannot keep vectors in {path}: {cause}"
            "无法在 {path} 中保存向量：{cause}"

        // Why a page cannot be fetched. Each completes "NAME cannot be read: …".
        BadUrl {}
            "it is not an http or https address, or it redirects to one that is not"
            "它或它跳转到的地址不是 http 或 https 网址"
        PrivateAddress { host: String }
            "{host} is a local or private address, and is not among the allowed hosts"
            "{host} 是本机或内网地址，且不在允许访问的主机之列"
        NoSuchHost { host: String } "the host {host} was not found" "找不到主机 {host}"
        HttpStatus { status: String } "the site answered HTTP {status}" "网站返回 HTTP {status}"
        SiteTimedOut {} "the site did not answer in time" "网站未能及时响应"
        TooManyRedirects {} "it redirects too many times" "跳转次数过多"
        BodyTooLarge { mib: u64 } "it is larger than the limit of {mib} MiB" "大小超过 {mib} MiB 的上限"
        TlsFailed { detail: String } "no secure connection could be made ({detail})" "无法建立安全连接（{detail}）"
        ProxyFailed { detail: String } "the proxy made no connection to it ({detail})" "代理未能连接到该地址（{detail}）"
        ConnectionFailed { detail: String } "the connection failed ({detail})" "连接失败（{detail}）"
        HostFetchFailed { detail: String } "the host's fetch failed ({detail})" "宿主抓取失败（{detail}）"
        ReadingCancelled {} "it was cancelled" "已取消"

        // Why a document cannot be read, or is no source.
        Scanned {} "it is scanned, and has no text; run OCR on it first" "这是扫描件，没有文字；请先做 OCR"
        PartlyScanned { pages: Vec<String> }
            "it is partly scanned, with no text on p. {pages}; the other pages are used"
            "第 {pages} 页是扫描图片，没有文字；其余各页照常使用"
        Locked {} "it is locked with a password; save a copy without one" "有密码保护；请另存一份不带密码的副本"
        NoText {} "it has no text" "没有文字"
        OnlyTitle {} "it has no text but its title" "除标题外没有文字"
        UnsupportedFormat { format: String }
            "it is a {format} file; save it as PDF, docx, xlsx, pptx, CSV or text"
            "不支持 {format} 文件；请另存为 PDF、docx、xlsx、pptx、CSV 或文本"
        DocumentBinary {}
            "it is a binary file; save it as PDF, docx, xlsx, pptx, CSV or text"
            "不支持这种二进制文件；请另存为 PDF、docx、xlsx、pptx、CSV 或文本"
        DocumentIncomplete {}
            "it is damaged, and its text cannot be found; download or save it again"
            "文件已损坏，找不到正文；请重新下载或保存"
        DocumentTooDeep {} "it is nested too deeply; save it as PDF or text" "文件嵌套过深；请另存为 PDF 或文本"
        DocumentDamaged { detail: String } "it is damaged ({detail})" "文件已损坏（{detail}）"
        ReadingTooSlow { seconds: u64 } "reading it took more than {seconds} seconds" "读取用时超过 {seconds} 秒"
        ReadingOutOfMemory { mib: u64 } "reading it needed more than {mib} MiB of memory" "读取所需内存超过 {mib} MiB"
        ReaderNotStarted { detail: String } "the reader could not be started ({detail})" "读取程序无法启动（{detail}）"
        ReaderCrashed { detail: String } "the reader crashed ({detail})" "读取程序崩溃（{detail}）"
        NotFoundPage {} "it is a \"not found\" page" "网站提示页面不存在"
        Wall {} "it is a login wall, paywall or robot check" "需要登录、付费或人机验证"
        UnlinkableUrl {}
            "its address is not an http or https URL of at most 4,096 bytes"
            "网址不是 http 或 https，或长度超过 4,096 字节"
        TextTooLarge { mib: usize } "its text is larger than {mib} MiB" "文本超过 {mib} MiB"
        TooManyFiles { files: usize, mib: usize }
            "it and the files after it are past the limit of {files} files or {mib} MiB of text"
            "它和其后的文件超出了 {files} 个文件或 {mib} MiB 文本的上限"
        ReferencesSwitchedOff {} "the setting referenceEnabled is off" "设置 referenceEnabled 已关闭"

        // Held by stored runs of format 2.
        NoPtcPreset {}
            "This profile has no ptc preset, so tools are called in the usual way."
            "当前配置没有 ptc 预设，工具将按常规方式调用。"
        UnusableAnswer { step: String } "{step}: the answer was unusable." "{step} 步骤：模型的回答无法使用。"
        ResearcherOverflowed { cause: Box<Notice> }
            "A researcher read more than it could hold: {cause}."
            "一名研究员读取的内容超出了它的容量：{cause}。"
        ResearcherFailed { cause: Box<Notice> } "A researcher failed: {cause}." "一名研究员失败：{cause}。"
        EverySearchFailed { detail: String } "every search failed: {detail}" "所有搜索都失败了（{detail}）"
        CurationFailed { cause: Box<Notice> } "No sources were curated out: {cause}." "未能筛除低质量来源：{cause}。"
        BackfillFailed { cause: Box<Notice> } "The backfill failed: {cause}." "补查失败：{cause}。"
        RevisionFailed { cause: Box<Notice> } "The draft was not revised: {cause}." "未能修订草稿：{cause}。"
        VerificationFailed { cause: Box<Notice> }
            "Some claims could not be verified: {cause}."
            "部分论断未能核验：{cause}。"
        ReviewFailed { cause: Box<Notice> } "The review failed: {cause}." "评审失败：{cause}。"
        LeadHasWeb {}
            "with deepsearchSubagents at 0, the lead would have them and the web"
            "deepsearchSubagents 为 0 时，主会话会同时接触历史会话和网络"
        LeadNotOpen { id: String } "The lead conversation {id} is not open." "主会话 {id} 未打开。"

        // What went less well in a run.
        NoSuchEffort { model: String, effort: String, known: Vec<String> }
            "{model} has no reasoning effort \"{effort}\", only {known}; its default is used."
            "{model} 没有“{effort}”这一档思考强度，只有 {known}；已使用其默认值。"
        MaterialRefused { what: Box<Notice> }
            "The model's provider refused to read {what}, so it was set aside."
            "模型服务商拒绝读取{what}，已将其搁置。"
        NoConversation { cause: Box<Notice> }
            "The run's conversation could not be updated: {cause}"
            "未能更新这次调研的会话：{cause}"
        NotesTooLate { notes: Vec<String> }
            "This came too late to be used, and one more round would take it up: {notes}"
            "以下引导来得太晚，未被采用；再搜一轮即可采用：{notes}"
        NoSuchWorkspace { id: String }
            "There is no workspace {id} here, so the research workspace is used."
            "这里没有工作区 {id}，已改用调研工作区。"
        ConversationsNotUsed { cause: Box<Notice> }
            "Past conversations were not used: {cause}."
            "未使用历史会话：{cause}。"
        ConversationEmpty {} "nothing has been said in it" "其中还没有任何内容"
        SavedPathMissing { path: String }
            "referencePaths: {path} is not the absolute path of anything"
            "referencePaths：{path} 不是任何文件或目录的绝对路径"

        // Damage to a run, and what the audit finds.
        JournalEntryDamaged { detail: String } "damaged entry: {detail}" "记录已损坏（{detail}）"
        NotAJournal { detail: String } "this is not the start of a journal: {detail}" "这不是调研日志的开头（{detail}）"
        NotInRunFolder { file: String } "{file} is not a file in the run's folder" "{file} 不是该调研目录中的文件"
        NotAPlainName {} "a report's name must be a plain file name" "报告的名称必须是不含路径的文件名"
        LacksEvidenceFile {} "not a research run: it has no evidence.jsonl" "这不是调研目录：其中没有 evidence.jsonl"
        BadEvidenceLine { line: usize, cause: Box<Notice> }
            "line {line}: {cause}; `fathom audit` says more"
            "第 {line} 行：{cause}；`fathom audit` 会给出更多信息"
        NotEvidence { cause: Box<Notice> } "not an evidence record ({cause})" "不是证据记录（{cause}）"
        QuoteNotInSnapshot { id: String } "{id} is not in its snapshot" "{id} 不在其快照中"
        SnapshotHashWrong {}
            "the snapshot was altered: its SHA-256 is not its name"
            "快照被改动过：其 SHA-256 与文件名不符"
        ClaimsMissing {} "the record of this report's claims is missing" "缺少这份报告的论断记录"
        ReportMissing {}
            "the report is missing; only the record of its claims is there"
            "报告已丢失，只剩下它的论断记录"
        CalculationAltered { working: String } "a calculation gives another result: {working}" "重新计算的结果不同：{working}"
        FiguresAltered {} "a figure or chart is not what its calculation or table gives" "数字或图表与其计算或表格不符"
        ReportAltered {} "the text differs from the one whose claims were checked" "正文与核验论断时的版本不同"
        ReportImported { from: String }
            "imported from {from}, which kept no copy of its sources"
            "从 {from} 导入，而它没有保存来源的副本"
        OfEvidence { id: String, cause: Box<Notice> } "{id}: {cause}" "{id}：{cause}"
        EvidenceIdRepeated {} "the id is used twice" "该编号被使用了两次"
        SnapshotMissing { file: String } "its snapshot {file} is missing" "它的快照 {file} 已丢失"
        SnapshotAltered { file: String } "its snapshot {file} was altered" "它的快照 {file} 被改动过"
        EvidenceUrlAltered { stated: String, real: String }
            "the URL is \"{stated}\", but its snapshot is of \"{real}\""
            "网址是“{stated}”，但其快照来自“{real}”"
        EvidenceQuoteAltered { quote: String }
            "the quote was altered; its snapshot says \"{quote}\""
            "引文被改动过；快照中的原文是“{quote}”"
        EvidenceDetailsAltered {} "the title, anchor or grade is not its snapshot's" "标题、位置或等级与快照不符"
        QuoteOutsideSnapshot { file: String } "the quote lies outside {file}" "引文超出了 {file} 的范围"
        CitationUnlisted { number: usize }
            "[{number}] has no evidence in the references"
            "[{number}] 在参考文献中没有对应的证据"
        StrayLink {} "a link that no evidence accounts for" "有一个链接没有任何证据与之对应"
        CitationWithoutEvidence { number: usize } "[{number}] names no evidence" "[{number}] 没有指明证据"
        CitationOfUnknownEvidence { number: usize, id: String }
            "[{number}] cites {id}, which is not in evidence.jsonl"
            "[{number}] 引用了 {id}，但 evidence.jsonl 中没有它"
        CitationQuoteAltered { number: usize, id: String, quote: String }
            "[{number}] the quote was altered; the snapshot behind {id} says \"{quote}\""
            "[{number}] 引文被改动过；{id} 的快照中的原文是“{quote}”"
        CitationPlaceAltered { number: usize, id: String, url: String, anchor: String }
            "[{number}] the URL, title or anchor was altered; {id} is at {url} {anchor}"
            "[{number}] 网址、标题或位置被改动过；{id} 位于 {url} {anchor}"

        // What an import leaves out.
        FileLeftOut { path: String, cause: Box<Notice> } "{path} is left out: {cause}" "已跳过 {path}：{cause}"
        NotUtf8 {} "it is not UTF-8 text; save it as that" "它不是 UTF-8 文本；请另存为 UTF-8"
        ReportGone {} "the history names it, but it has gone" "历史记录中提到了它，但文件已不存在"
        EntryLeftOut { path: String, number: usize, cause: Box<Notice> }
            "{path}: entry {number} is left out: {cause}"
            "{path}：已跳过第 {number} 条记录：{cause}"
        EntryWithoutQuery { path: String, number: usize }
            "{path}: entry {number} has no query, and is left out"
            "{path}：第 {number} 条记录没有查询内容，已跳过"
        UnknownSettingLeftOut { path: String, key: String }
            "{path}: {key} is no setting of Fathom's, and is left out"
            "{path}：{key} 不是 Fathom 的设置，已跳过"
        BadSettingLeftOut { path: String, key: String, value: String, wanted: Box<Notice> }
            "{path}: {key} is {value}, not {wanted}, and is left out"
            "{path}：{key} 的值是 {value}，而不是{wanted}，已跳过"
        BranchWithoutTree { id: String, path: String }
            "the branch {id} is left out: its tree is not in {path}"
            "已跳过分支 {id}：{path} 中没有它所在的树"
        BranchWithoutLog { id: String }
            "the branch {id} is left out: its log is gone or damaged"
            "已跳过分支 {id}：它的日志已丢失或损坏"
    }
}
