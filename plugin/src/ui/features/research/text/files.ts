/** The form's reference files. */

export const files = {
  references: ['Reference files', '参考资料'],
  'references.placeholder': [
    'The path of a file or folder on the machine that runs DSH',
    'DSH 所在电脑上的文件或目录路径',
  ],
  'references.add': ['Add', '添加'],
  'references.saved': ['Also read the {n} paths in Settings', '同时读取设置中的 {n} 个路径'],
  'references.saved.one': ['Also read the path in Settings', '同时读取设置中的路径'],
  'references.off': [
    'No file will be read: reference files are switched off in Settings.',
    '不会读取任何文件：设置中已关闭“读取参考资料”。',
  ],

  'files.add': ['Add files', '添加文件'],
  'files.kinds': [
    'PDF, Word, Excel, PowerPoint, CSV, HTML or text.',
    '支持 PDF、Word、Excel、PowerPoint、CSV、HTML 和文本。',
  ],
  'files.orDrop': ['You can also drop them on this page.', '也可以直接拖到本页。'],
  'files.drop': ['Drop to add reference files', '松开即可添加为参考资料'],
  'files.noLink': [
    'That link could not be used. Drop the file itself, or paste its path.',
    '无法使用该链接。请直接拖入文件，或粘贴它的路径。',
  ],
  'files.remove': ['Remove {name}', '移除 {name}'],
  'files.sending': ['Sending, {percent}%', '正在上传 {percent}%'],
  'files.checking': ['Checking', '正在检查'],
  'files.count': ['{n} files', '{n} 个文件'],
  'files.count.one': ['1 file', '1 个文件'],
  'files.characters': ['{n} characters', '{n} 个字符'],
  'files.characters.one': ['1 character', '1 个字符'],
  'files.unread': ['{n} files cannot be read', '{n} 个文件无法读取'],
  'files.unread.one': ['1 file cannot be read', '1 个文件无法读取'],
  'files.waiting': ['The run starts once the files are checked.', '文件检查完毕后即开始调研。'],
  'files.without': [
    'The report would be written without them. Cancel to replace or remove them.',
    '报告将不会用到这些文件。如需替换或移除，请先取消。',
  ],
  'files.without.one': [
    'The report would be written without it. Cancel to replace or remove it.',
    '报告将不会用到该文件。如需替换或移除，请先取消。',
  ],
  'files.goOn': ['Start without them', '仍然开始'],
  'files.goOn.one': ['Start without it', '仍然开始'],

  'files.off': ['Reference files are switched off in Settings', '设置中已关闭“读取参考资料”'],
  'files.none': ['The folder holds no file to read', '目录中没有可读取的文件'],
  'files.tooLarge': ['It is larger than 100 MiB', '文件超过 100 MiB'],
  'files.tooMany': [
    'A dropped folder may hold 200 files. Give its path instead',
    '拖入的目录最多可含 200 个文件，请改为填写它的路径',
  ],
  'files.interrupted': [
    'The page was reloaded before it was sent. Add it again',
    '上传完成前页面已刷新，请重新添加',
  ],
  'files.notChecked': ['It could not be checked: {reason}', '未能检查：{reason}'],
  'files.notReceived': ['it did not arrive whole. Add it again', '文件未能完整上传，请重新添加'],
  'files.notOpened': [
    'the browser cannot read it. Add it again',
    '浏览器无法读取该文件，请重新添加',
  ],
} as const
