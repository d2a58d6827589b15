import { dictionary } from '../text.tsx'

export const words = dictionary(
  'fathom.settings',
  {
    search: 'History search',
    superSearchTool: 'Ranked search for the agent',
    superSearchToolHint: 'super_search finds past conversations by relevance.',
    sessionSearchTool: 'Exact search for the agent',
    sessionSearchToolHint: 'session_search finds error messages, names and paths as written.',
    sessionReadTool: 'Let the agent read past conversations',
    sessionReadToolHint: 'session_read returns a conversation, or the part around a hit.',
    maxResults: 'Most hits in a ranked search',
    maxResultsHint: 'For super_search and other plugins. From 1 to 200.',
    noIndex: 'Search without an index',
    noIndexHint: 'Writes nothing to disk. Every search is then exact, and reads all the logs.',
    refused: 'That value was not saved.',
  },
  {
    search: '历史搜索',
    superSearchTool: '供智能体使用的相关度搜索',
    superSearchToolHint: 'super_search 按相关度查找历史对话。',
    sessionSearchTool: '供智能体使用的精确搜索',
    sessionSearchToolHint: 'session_search 按原文查找报错信息、名称和路径。',
    sessionReadTool: '允许智能体读取历史对话',
    sessionReadToolHint: 'session_read 返回整段对话，或某条匹配的前后内容。',
    maxResults: '相关度搜索的结果上限',
    maxResultsHint: '用于 super_search 和其他插件，范围 1 到 200。',
    noIndex: '不使用索引',
    noIndexHint: '不向磁盘写入任何内容。每次搜索都是精确匹配，并会读取全部日志。',
    refused: '该值未能保存。',
  },
)
