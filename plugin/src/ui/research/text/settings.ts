/** The settings and the diagnostics. A setting without its two entries here does not compile. */

export const settings = {
  'settings.intro': [
    'Each change is saved at once, and applies to the next run.',
    '修改后立即保存，从下一次调研起生效。',
  ],
  'settings.readOnly': [
    'DSH does not let this page change settings. Edit the profile’s cordis.patch.yml.',
    'DSH 不允许在此修改设置，请编辑 profile 的 cordis.patch.yml。',
  ],
  'settings.range': [
    'From {min} to {max}; {default} by default.',
    '范围 {min}–{max}，默认 {default}。',
  ],
  'settings.outOfRange': [
    'enter a whole number from {min} to {max}.',
    '请输入 {min} 到 {max} 之间的整数。',
  ],
  'settings.refused': [
    'DSH refused it. Reload the page and try again.',
    'DSH 拒绝了该值，请刷新页面后重试。',
  ],
  'settings.notSaved': ['Not saved: {reason}', '未保存：{reason}'],
  'settings.reset': ['Reset', '恢复默认'],
  'settings.resetOne': ['Reset: {name}', '恢复默认：{name}'],
  automatic: ['Automatic', '自动'],
  default: ['Default', '默认'],
  'choice.off': ['Off', '关闭'],
  'choice.low': ['Low', '低'],
  'choice.high': ['High', '高'],
  'choice.max': ['Max', '最高'],
  recursion: ['Runs can now start runs', '调研现在可以递归发起调研'],
  'recursion.limited': [
    'Each is held to one round, but together they can take much time and many tokens.',
    '每次限一轮，但叠加起来仍可能消耗大量时间和 token。',
  ],
  'recursion.unlimited': [
    'Each may take as many rounds as it asks for, so time and tokens can multiply out of control.',
    '每次都按请求的轮数运行，时间和 token 可能成倍增长、难以控制。',
  ],

  'group.run': ['Deep search', '深度搜索'],
  'group.budget': ['Budget', '预算'],
  'group.models': ['Models', '模型'],
  'group.agentSearch': ['Agent search', 'Agent 搜索'],
  'group.sources': ['Sources', '来源'],
  'group.memory': ['Memory', '记忆'],
  'group.tools': ['Tools for the agent', '智能体工具'],
  'group.general': ['General', '通用'],

  'setting.deepsearchRounds': ['Default rounds', '默认轮数'],
  'setting.deepsearchRounds.hint': [
    'For a deep search that names no number.',
    '未指定轮数时使用。',
  ],
  'setting.deepsearchSubagents': ['Parallel researchers', '并行研究员'],
  'setting.deepsearchSubagents.hint': [
    'How many work at once. With 0, the lead searches by itself.',
    '同时工作的子代理数量。0 表示由主会话自己检索。',
  ],
  'setting.deepsearchBriefWords': ['Length of a researcher’s brief', '研究员简报字数'],
  'setting.deepsearchBriefWords.hint': [
    'In words, or Chinese characters. 0 is no limit.',
    '每份简报的字数上限，0 表示不限。',
  ],
  'setting.deepsearchMaxChars': ['Length of a report', '报告最大字符数'],
  'setting.deepsearchMaxChars.hint': [
    'Characters in its body. References are never cut.',
    '只限制正文，参考文献不会被截断。',
  ],
  'setting.deepsearchSummaryChars': ['Summary for the calling agent', '回传摘要字数'],
  'setting.deepsearchSummaryChars.hint': [
    'Characters of the report that a tool returns. The file is always whole.',
    '工具返回给智能体的字符数，完整报告不受影响。',
  ],
  'setting.deepsearchVerify': ['Verify claims', '核验论断'],
  'setting.deepsearchVerify.hint': [
    'A model checks each cited claim of a deep search against its quotes.',
    '由模型逐条核对深度搜索中的论断与所引原文。',
  ],
  'setting.deepsearchPtc': ['PTC mode', 'PTC 模式'],
  'setting.deepsearchPtc.hint': [
    'The lead and researchers call tools from code, if DSH has that preset.',
    '主会话和研究员通过代码调用工具；DSH 没有该预设时使用默认模式。',
  ],
  'setting.deepsearchCompress': ['Allow compaction', '允许压缩上下文'],
  'setting.deepsearchCompress.hint': [
    'Lets DSH compact the lead’s and researchers’ conversations.',
    '允许 DSH 压缩主会话和研究员的上下文。',
  ],
  'setting.methodBundled': ['Use the method notes', '使用调查方法'],
  'setting.methodBundled.hint': ['Edit them on the Deep search tab.', '可在“深度搜索”页中修改。'],
  'setting.deepsearchToolCalls': ['Searches and fetches', '检索调用上限'],
  'setting.deepsearchToolCalls.hint': [
    'For each researcher in each round.',
    '每名研究员每轮可检索和抓取的次数。',
  ],
  'setting.deepsearchTimeoutSec': ['Seconds for each round', '每轮超时（秒）'],
  'setting.deepsearchTimeoutSec.hint': [
    'A run gets this times its rounds, up to 4 hours.',
    '总时限为此值乘以轮数，最多 4 小时。',
  ],
  'setting.noTimeout': ['No time limit', '不限时间'],
  'setting.noTimeout.hint': [
    'Runs and agent searches never time out. Abort still stops them.',
    '深度搜索和 Agent 搜索都不再超时，仍可随时中止。',
  ],
  'setting.tokenBudget': ['Tokens for a run', 'Token 预算'],
  'setting.tokenBudget.hint': [
    'Those read from the cache do not count.',
    '每次调研的上限，不计命中缓存的部分。',
  ],
  'setting.fetchTimeoutSec': ['Seconds for one search or fetch', '单次检索超时（秒）'],
  'setting.fetchTimeoutSec.hint': [
    'After that, the researcher goes on without it.',
    '超时后研究员会跳过它继续工作。',
  ],
  'setting.questionTimeoutSec': ['Seconds to wait for your answer', '等待回答（秒）'],
  'setting.questionTimeoutSec.hint': [
    'After that, the run goes on and says what it assumed.',
    '超时后按假定继续，并在报告中说明。',
  ],
  'setting.strongModel': ['Strong model', '主力模型'],
  'setting.strongModel.hint': [
    'Plans, writes, verifies and reviews.',
    '负责规划、撰写、核验和评审。',
  ],
  'setting.fastModel': ['Fast model', '快速模型'],
  'setting.fastModel.hint': ['Searches, reads and weighs sources.', '负责检索、阅读和筛选来源。'],
  'setting.deepsearchReasoningEffort': ['Effort of the strong model', '主力模型思考强度'],
  'setting.deepsearchReasoningEffort.hint': [
    'More effort takes more time and tokens.',
    '强度越高，耗时和 token 越多。',
  ],
  'setting.researcherReasoningEffort': ['Effort of the fast model', '快速模型思考强度'],
  'setting.researcherReasoningEffort.hint': ['Applies to every researcher.', '对每名研究员生效。'],
  'setting.maxToolCalls': ['Searches and fetches for a question', '每个问题的检索上限'],
  'setting.maxToolCalls.hint': ['Further calls are refused.', '超出的调用会被拒绝。'],
  'setting.panelAgentTimeoutSec': ['Seconds for a question', '每个问题的超时（秒）'],
  'setting.panelAgentTimeoutSec.hint': [
    'The agent is stopped after that.',
    '超时后智能体会被停止。',
  ],
  'setting.searchReasoningEffort': ['Effort for a question', '思考强度'],
  'setting.searchReasoningEffort.hint': [
    'An agent search uses the fast model.',
    'Agent 搜索使用快速模型。',
  ],
  'setting.referencePaths': ['Reference paths', '参考资料路径'],
  'setting.referencePaths.hint': [
    'Text files and folders to read and cite, one absolute path a line.',
    '可读取并引用的文本文件或目录，每行一个绝对路径。',
  ],
  'setting.referenceEnabled': ['Read reference files', '读取参考资料'],
  'setting.referenceEnabled.hint': [
    'When off, the paths are kept but no file is read, whoever names it.',
    '关闭后路径仍会保留，但不读取任何文件。',
  ],
  'setting.scholarEnabled': ['Search scholarly papers', '检索学术论文'],
  'setting.scholarEnabled.hint': [
    'In arXiv, PubMed and Semantic Scholar.',
    '包括 arXiv、PubMed 和 Semantic Scholar。',
  ],
  'setting.arxivBaseUrl': ['arXiv address', 'arXiv 地址'],
  'setting.arxivBaseUrl.hint': ['A mirror or proxy of the arXiv API.', 'arXiv API 的镜像或代理。'],
  'setting.pubmedBaseUrl': ['PubMed address', 'PubMed 地址'],
  'setting.pubmedBaseUrl.hint': [
    'A mirror or proxy of the E-utilities.',
    'E-utilities 的镜像或代理。',
  ],
  'setting.semanticScholarBaseUrl': ['Semantic Scholar address', 'Semantic Scholar 地址'],
  'setting.semanticScholarBaseUrl.hint': [
    'A mirror or proxy of its graph API.',
    'Graph API 的镜像或代理。',
  ],
  'setting.rememberResearch': ['Build on earlier research', '利用以往调研'],
  'setting.rememberResearch.hint': [
    'A run starts from what earlier runs found on its topic.',
    '开始前先查看以往调研在该主题上的发现。',
  ],
  'setting.rememberDays': ['Days that evidence stays fresh', '证据有效天数'],
  'setting.rememberDays.hint': [
    'Older evidence is looked up again.',
    '超过此天数的证据会重新查证。',
  ],
  'setting.rememberConversations': ['Build on your conversations', '利用历史会话'],
  'setting.rememberConversations.hint': [
    'Their text then reaches the model, and may shape what is searched for on the web.',
    '开启后，会话内容会发送给模型，并可能影响联网搜索的关键词。',
  ],
  'setting.deepsearchEnabled': ['Offer deepsearch', '提供 deepsearch 工具'],
  'setting.deepsearchEnabled.hint': [
    'To the agent of an ordinary conversation.',
    '普通会话中的智能体可以调用。',
  ],
  'setting.deepResearchEnabled': ['Offer deep_research', '提供 deep_research 工具'],
  'setting.deepResearchEnabled.hint': [
    'To the agent of an ordinary conversation.',
    '普通会话中的智能体可以调用。',
  ],
  'setting.deepsearchWorkspaceToolEnabled': [
    'Offer both in the research workspace',
    '在调研工作区内也提供',
  ],
  'setting.deepsearchWorkspaceToolEnabled.hint': [
    'Research can then start more research, at great cost.',
    '调研将可以再发起调研，开销可能很大。',
  ],
  'setting.deepsearchWorkspaceUnlimited': ['Lift the limit of one round', '解除一轮的限制'],
  'setting.deepsearchWorkspaceUnlimited.hint': [
    'For runs that are started in the research workspace.',
    '针对在调研工作区内发起的调研。',
  ],
  'setting.workspaceId': ['Workspace', '工作区'],
  'setting.workspaceId.hint': [
    'Where the conversations of runs go. Automatic is one named Research.',
    '调研会话所在的工作区。“自动”会使用专门的调研工作区。',
  ],
  'setting.dataRoot': ['Data folder', '数据目录'],
  'setting.dataRoot.hint': [
    'Holds the method notes and the research workspace. When it changes, the notes come along and earlier runs stay in the history.',
    '存放调查方法和调研工作区。更改后调查方法会随之迁移，以往记录仍在历史中。',
  ],
  'setting.reportDir': ['Report folder', '报告目录'],
  'setting.reportDir.hint': [
    'Where new runs go; by default, “research” in the data folder. Earlier runs stay where they are, and in the history.',
    '新调研的存放位置，默认是数据目录下的 research。以往的调研留在原处，仍在历史中。',
  ],
  'setting.historyLimit': ['Runs in the history', '历史条数'],
  'setting.historyLimit.hint': [
    'Only the list is trimmed. No report is deleted.',
    '只影响列表长度，不会删除任何报告。',
  ],
  'setting.sidebarEntry': ['Show in the left sidebar', '左侧栏入口'],
  'setting.sidebarEntry.hint': [
    'When off, Research is still a tab of the right sidebar.',
    '关闭后仍可从右侧栏打开“调研”。',
  ],
  'setting.debug': ['Debug log', '调试日志'],
  'setting.debug.hint': [
    'Prints each run’s steps and failures where DSH prints its own messages.',
    '把每次调研的步骤和失败打印到 DSH 的控制台输出。',
  ],

  diagnostics: ['Diagnostics', '诊断'],
  'diagnostics.again': ['Check again', '重新检查'],
  'diagnostics.failed': ['The diagnostics could not run', '无法运行诊断'],
  'diagnostics.fine': ['Nothing was found that would hinder a run.', '未发现会妨碍调研的问题。'],
  'diagnostics.problems': ['These would hinder a run', '以下问题会妨碍调研'],
  'diagnostics.failures': ['Latest failed runs', '最近失败的调研'],
  'diagnostics.engine': ['Engine version', '引擎版本'],
  'diagnostics.runs': ['Runs on disk', '已保存的调研'],
  'diagnostics.folders': ['Report folders', '报告目录'],
  'diagnostics.workspace': ['Workspace folder', '工作区目录'],
} as const
