//! Shells and other interpreters: where each takes its code from.

use super::script_files::Language;
use crate::{
    args::{Args, split_options},
    effects::Change,
    walk::{Dialect, Walk},
    word::{Stream, Word},
};

/// Scripts that are run through an interpreter but judged as programs of their own.
const FRAMEWORK_SCRIPTS: &[&str] = &["manage.py", "artisan", "console", "rails", "rake", "ace"];

impl Walk<'_> {
    pub(super) fn interpreter(&mut self, program: &Word, name: &str, words: &[Word], stdin: &Stream) -> Option<Stream> {
        let family = name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
        Some(match family {
            "sh" | "bash" | "zsh" | "dash" | "ksh" | "ash" | "fish" => {
                self.subshell(|walk| walk.posix_shell(words, stdin))
            }
            "source" | "" if name == "source" || name == "." => {
                let (file, arguments) = words.split_first()?;
                self.follow_script(file, arguments, Some(Language::Shell));
                self.run_file(file, stdin)
            }
            "powershell" | "pwsh" => self.powershell(words, stdin),
            "cmd" => {
                let start = words
                    .iter()
                    .position(|word| matches!(word.text.to_lowercase().trim_start_matches('/'), "c" | "k"))?;
                self.run_script(Dialect::Cmd, &Word::joined(&words[start + 1..]), stdin)
            }
            "invoke-expression" if words.is_empty() => self.run_stream(Dialect::PowerShell, stdin),
            "invoke-expression" => self.evaluate(&Word::joined(words), stdin),
            "python" | "py" => self.script_language(Language::Python, words, "-c", "-W|-X", "", stdin),
            "node" | "tsx" | "ts-node" => self.script_language(
                Language::JavaScript,
                words,
                "-e|--eval|-p|--print",
                "-r|--require|--import",
                "-c|--check",
                stdin,
            ),
            "ruby" | "perl" => self.script_language(Language::Python, words, "-e|-E", "-r|-I|-M", "-c", stdin),
            "php" => self.script_language(Language::Other, words, "-r", "-d|-c", "-l", stdin),
            "bun" | "deno" if matches!(words.first()?.text.as_str(), "-e" | "--eval" | "eval") => {
                self.inline_code(&Stream::Text(words.get(1)?.clone()), Language::JavaScript);
                Stream::Unknown
            }
            _ if program.text.contains('/') && self.written.contains_key(&self.path(program)?) => {
                self.subshell(|walk| walk.run_file(program, stdin))
            }
            _ if program.text.contains('/') && !FRAMEWORK_SCRIPTS.contains(&name) => {
                self.subshell(|walk| walk.follow_script(program, words, None));
                return None;
            }
            _ => return None,
        })
    }

    /// Follows code in the current shell, as `eval` does.
    pub(super) fn evaluate(&mut self, script: &Word, stdin: &Stream) -> Stream {
        if script.is_download {
            self.flag_download();
            return Stream::Unknown;
        }
        self.script(&script.text, stdin)
    }

    /// Follows code in a child shell.
    pub(crate) fn run_script(&mut self, dialect: Dialect, script: &Word, stdin: &Stream) -> Stream {
        self.subshell(|walk| {
            walk.shell.dialect = dialect;
            walk.evaluate(script, stdin)
        })
    }

    /// Follows code that arrives through a pipe.
    pub(crate) fn run_stream(&mut self, dialect: Dialect, code: &Stream) -> Stream {
        match code {
            Stream::Text(script) => self.run_script(dialect, script, &Stream::Unknown),
            Stream::Download | Stream::Paths(_) => {
                self.run_script(dialect, &Word::joined(&code.words()), &Stream::Unknown)
            }
            _ => {
                self.disturbed = true;
                Stream::Unknown
            }
        }
    }

    /// Follows a script that comes through a pipe, or that this very call wrote.
    fn run_file(&mut self, file: &Word, stdin: &Stream) -> Stream {
        let code =
            if matches!(file.text.as_str(), "-" | "/dev/stdin") { stdin.clone() } else { self.written_content(file) };
        match &code {
            Stream::Text(script)
                if script.text.lines().next().is_some_and(|it| it.starts_with("#!") && !it.ends_with("sh")) =>
            {
                self.inline_code(&code, Language::of_interpreter(script.text.lines().next().unwrap_or_default()));
                Stream::Unknown
            }
            _ => self.run_stream(Dialect::Posix, &code),
        }
    }

    fn follow_piped_script(&mut self, stdin: &Stream, language: Language) {
        if let Stream::File(path) = stdin {
            self.follow_script(&Word::literal(path.to_string_lossy()), &[], Some(language));
        }
    }

    fn written_content(&self, file: &Word) -> Stream {
        self.path(file).and_then(|path| self.written.get(&path).cloned()).unwrap_or_default()
    }

    fn posix_shell(&mut self, words: &[Word], stdin: &Stream) -> Stream {
        let (options, rest) = split_options(words, "-o|-O|--rcfile");
        let options = Args::parse(options, "-o|-O|--rcfile");
        let rest = &rest[usize::from(rest.first().is_some_and(|word| word == "--"))..];
        match rest {
            _ if options.has("-n|--version|--help") => Stream::Unknown,
            [script, arguments @ ..] if options.has("-c") => {
                self.shell.set("0", arguments.first().cloned().into_iter().collect());
                self.shell.set_arguments(arguments.get(1..).unwrap_or_default());
                self.run_script(Dialect::Posix, script, stdin)
            }
            [file, arguments @ ..] if !options.has("-s") => {
                self.follow_script(file, arguments, Some(Language::Shell));
                self.shell.set_arguments(arguments);
                self.run_file(file, stdin)
            }
            _ => {
                self.follow_piped_script(stdin, Language::Shell);
                self.run_stream(Dialect::Posix, stdin)
            }
        }
    }

    fn powershell(&mut self, words: &[Word], stdin: &Stream) -> Stream {
        let value_flags = "-executionpolicy|-ep|-windowstyle|-w|-workingdirectory";
        let lower: Vec<Word> = words.iter().map(|word| Word::literal(word.text.to_lowercase())).collect();
        let mut index = 0;
        while let Some(option) = lower.get(index).filter(|word| word.text.len() > 1 && word.text.starts_with('-')) {
            match option.text.as_str() {
                "-e" | "-ec" | "-enc" | "-encodedcommand" => {
                    let code = self.unknown_download();
                    return self.run_stream(Dialect::PowerShell, &code);
                }
                "-f" | "-file" => {
                    if let [file, arguments @ ..] = &words[index + 1..] {
                        self.follow_script(file, arguments, Some(Language::PowerShell));
                    }
                    return Stream::Unknown;
                }
                other => index += 1 + usize::from(value_flags.split('|').any(|flag| flag == other)),
            }
        }
        match words.get(index..).unwrap_or_default() {
            [] => self.run_stream(Dialect::PowerShell, stdin),
            script => self.run_script(Dialect::PowerShell, &Word::joined(script), stdin),
        }
    }

    /// With one of `check_flags`, it only checks the syntax.
    fn script_language(
        &mut self,
        language: Language,
        words: &[Word],
        code_flags: &str,
        other_value_flags: &str,
        check_flags: &str,
        stdin: &Stream,
    ) -> Stream {
        if let Some(module) = words.iter().take(3).position(|word| word == "-m") {
            if let [name, arguments @ ..] = &words[module + 1..] {
                self.follow_script(
                    &Word::literal(format!("{}.py", name.text.replace('.', "/"))),
                    arguments,
                    Some(language),
                );
            }
            return self.nested(|walk| walk.run(&words[module + 1..], stdin));
        }
        let value_flags = format!("{code_flags}|{other_value_flags}");
        let (options, rest) = split_options(words, &value_flags);
        let options = Args::parse(options, &value_flags);
        if options.has("-i") && options.has("-p|-n") {
            rest.iter().for_each(|file| self.write(file, Change::Edit, &Stream::Unknown));
        }
        let code = match (options.value(code_flags), rest.first()) {
            (Some(code), _) => Stream::Text(code.clone()),
            (None, Some(_)) if !check_flags.is_empty() && options.has(check_flags) => return Stream::Unknown,
            (None, Some(file)) if FRAMEWORK_SCRIPTS.contains(&super::program_name(&file.text).as_str()) => {
                return self.nested(|walk| walk.run(rest, stdin));
            }
            (None, Some(file)) if file != "-" => {
                self.follow_script(file, &rest[1..], Some(language));
                self.written_content(file)
            }
            (None, _) => {
                self.follow_piped_script(stdin, language);
                stdin.clone()
            }
        };
        self.inline_code(&code, language);
        Stream::Unknown
    }
}
