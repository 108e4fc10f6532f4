// One completion script for each shell. They hold every word, so completing never runs the program.
import { shellQuote } from '../../loop/shell-words.js';
import { NAME } from '../options.js';
import type { Flag, Node } from './outline.js';

const FUNCTION = `_${NAME.replaceAll('-', '_')}`;

const namesOf = ({ long, short }: Flag): string[] => (short ? [long, short] : [long]);

/** A `case` on the words typed so far, with the deepest commands first. */
function cases(nodes: Node[], body: (node: Node) => string[]): string {
  const deepestFirst = nodes.toSorted((a, b) => b.path.length - a.path.length);
  const branch = (node: Node): string => {
    const lines = [`depth=${node.path.length}`, ...body(node)].map((line) => `      ${line}\n`);
    return `    ${shellQuote([...node.path, ''].join(' '))}*)\n${lines.join('')}      ;;`;
  };
  return deepestFirst.map(branch).join('\n');
}

function bash(nodes: Node[]): string {
  const body = ({ words, flags, takesFile }: Node): string[] => [
    `flags=${shellQuote(flags.map(({ long }) => long).join(' '))}`,
    ...(takesFile ? ['files=1'] : [`words=${shellQuote(words.map(([word]) => word).join(' '))}`]),
    'case $prev in',
    ...flags.flatMap((flag) => {
      if (flag.value === null) return [];
      const offer = flag.value === 'path' ? 'files=1' : `files= values=${shellQuote(flag.value.join(' '))}`;
      return `  ${namesOf(flag).join('|')}) valued=1 ${offer} ;;`;
    }),
    'esac',
  ];
  return `${FUNCTION}() {
  local cur=\${COMP_WORDS[COMP_CWORD]} prev=\${COMP_WORDS[COMP_CWORD-1]} IFS=$' \\t\\n'
  local depth= flags= words= values= valued= files=
  # Bash splits --flag=value into three words.
  if [[ $cur == = ]]; then cur=; elif [[ $prev == = ]]; then prev=\${COMP_WORDS[COMP_CWORD-2]}; fi
  case "\${COMP_WORDS[*]:1:COMP_CWORD-1} " in
${cases(nodes, body)}
  esac
  if [[ $valued ]]; then words=$values
  elif [[ $cur == -* ]]; then words=$flags files=
  elif ((COMP_CWORD > depth + 1)); then words=
  fi
  COMPREPLY=($(compgen -W "$words" -- "$cur"))
  if [[ $files ]]; then compopt -o default 2>/dev/null; fi
  return 0
}
complete -F ${FUNCTION} ${NAME}`;
}

function zsh(nodes: Node[]): string {
  const escape = (help: string): string => help.replace(/[\\[\]:$`"]/g, '\\$&');
  const flagSpecs = (flag: Flag): string[] => {
    const { value, help } = flag;
    const action = value === 'path' ? '_files' : value?.length ? `(${value.join(' ')})` : ' ';
    const spec = (name: string): string =>
      value ? `*${name}${name === flag.long ? '=' : '+'}[${escape(help)}]:value:${action}` : `${name}[${escape(help)}]`;
    return namesOf(flag).map(spec);
  };
  const body = ({ words, flags, takesFile }: Node): string[] => {
    const described = words.map(([word, help]) => `${word}\\:"${escape(help)}"`).join(' ');
    const first = takesFile ? ['1:file:_files'] : words.length > 0 ? [`1:word:((${described}))`] : [];
    return [
      'specs=(',
      ...[...flags.flatMap(flagSpecs), ...first, '*: :()'].map((spec) => `  ${shellQuote(spec)}`),
      ')',
    ];
  };
  return `#compdef ${NAME}
${FUNCTION}() {
  local depth specs
  case "\${words[2,CURRENT-1]} " in
${cases(nodes, body)}
  esac
  shift $depth words
  ((CURRENT -= depth))
  _arguments : $specs
}
# From a folder in fpath, this file is itself the completion function.
if [[ $funcstack[1] == _${NAME} ]]; then ${FUNCTION} "$@"; else compdef ${FUNCTION} ${NAME}; fi`;
}

function fish(nodes: Node[]): string {
  const rules = nodes.flatMap(({ path, words, flags, takesFile }) => {
    const when = (test: string): string => `complete -c ${NAME} -n ${shellQuote(`${FUNCTION}_${test}`)}`;
    const at = when(`typed "${path.join(' ')}"`);
    const isParent = nodes.some(
      (other) => other.path.length > path.length && path.every((word, index) => other.path[index] === word),
    );
    const within = isParent ? at : when(`typed "${path.join(' ')}" "${path.join(' ')} *"`);
    return [
      ...words.map(([word, help]) => `${at} -a ${word} -d ${shellQuote(help)}`),
      ...(takesFile ? [`${at} -F`] : []),
      ...flags.map(({ long, short, help, value }) => {
        const takes = value === 'path' ? ' -r -F' : value ? ` -x -a ${shellQuote(value.join(' '))}` : '';
        return `${within} -l ${long.slice(2)}${short ? ` -s ${short.slice(1)}` : ''}${takes} -d ${shellQuote(help)}`;
      }),
    ];
  });
  return `function ${FUNCTION}_typed
  set -l words (commandline -opc)
  set -e words[1]
  for pattern in $argv
    string match -q -- "$pattern" "$words"; and return 0
  end
  return 1
end
complete -c ${NAME} -f
${rules.join('\n')}`;
}

function powershell(nodes: Node[]): string {
  const list = (words: readonly string[]): string =>
    `@(${words.map((word) => `'${word.replaceAll("'", "''")}'`).join(', ')})`;
  const entry = ({ path, words, flags }: Node): string => {
    const values = flags.flatMap((flag) =>
      flag.value === null ? [] : `'${flag.long}' = ${list(flag.value === 'path' ? [] : flag.value)}`,
    );
    const offers = [`Words = ${list(words.map(([word]) => word))}`, `Flags = ${list(flags.map(({ long }) => long))}`];
    return `    '${path.join(' ')}' = @{ ${offers.join('; ')}; ValuesOf = @{ ${values.join('; ')} } }`;
  };
  return `Register-ArgumentCompleter -Native -CommandName ${NAME} -ScriptBlock {
  param($word, $command, $cursor)
  $commands = @{
${nodes.map(entry).join('\n')}
  }
  $typed = @($command.CommandElements | Select-Object -Skip 1 |
    Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { $_.Extent.Text })
  $path = ''
  $depth = 0
  while ($depth -lt $typed.Count -and $commands.ContainsKey("$path $($typed[$depth])".Trim())) {
    $path = "$path $($typed[$depth++])".Trim()
  }
  $node = $commands[$path]
  $last = "$($typed | Select-Object -Last 1)"
  $offers = if ($node.ValuesOf.ContainsKey($last)) { $node.ValuesOf[$last] }
    elseif ($word.StartsWith('-')) { $node.Flags }
    elseif ($typed.Count -eq $depth) { $node.Words }
  $offers | Where-Object { $_ -and $_.StartsWith($word) }
}`;
}

export const SCRIPTS = new Map(Object.entries({ bash, zsh, fish, powershell }));
