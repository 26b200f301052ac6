//! Programs that fetch from the network or send to it.

use taffrail_model::Finding;

use crate::{
    args::Args,
    effects::Change,
    rules,
    walk::Walk,
    word::{Stream, Word},
};

const UNKNOWN_SOURCE: &str = "$(…)";
const UPLOAD_FLAGS: &str = "-d|--data|--data-binary|-F|--form|-T|--upload-file|--post-file|--json";

impl Walk<'_> {
    pub(super) fn network_program(&mut self, name: &str, words: &[Word], stdin: &Stream) -> Option<Stream> {
        match name {
            "curl" | "wget" | "http" | "xh" | "invoke-webrequest" | "invoke-restmethod" => {
                Some(self.fetch(name, words, stdin))
            }
            "new-object" if words.iter().any(|word| word.text.to_lowercase().contains("webclient")) => {
                Some(self.unknown_download())
            }
            "nc" | "ncat" | "socat" => {
                self.send(stdin);
                Some(self.unknown_download())
            }
            "scp" => {
                for source in Args::parse(words, "-i|-P|-o|-F|-J").positionals.iter().rev().skip(1) {
                    let content = self.read(source);
                    self.send(&content);
                }
                Some(Stream::Unknown)
            }
            _ => None,
        }
    }

    pub(super) fn flag_download(&mut self) {
        let (scope, addresses) = self.downloads.iter().cloned().partition(|source| source == UNKNOWN_SOURCE);
        self.record(Finding { scope, ..rules::coded("shell.run-download", addresses) });
    }

    /// What comes from no address that a grant could name.
    pub(super) fn unknown_download(&mut self) -> Stream {
        self.downloads.push(UNKNOWN_SOURCE.to_owned());
        Stream::Download
    }

    fn fetch(&mut self, name: &str, words: &[Word], stdin: &Stream) -> Stream {
        let output_flags = if name == "wget" { "-O|--output-document" } else { "-o|--output|-OutFile" };
        let args = Args::parse(words, &format!("{UPLOAD_FLAGS}|{output_flags}|-H|--header|-X|-u|-A|-w|-m"));
        self.downloads
            .extend(args.positionals.iter().filter(|it| it.text.contains(['.', '/', '$'])).map(|it| it.text.clone()));
        self.send(stdin);
        let uploads = args.values(UPLOAD_FLAGS).filter_map(|word| word.text.find('@').map(|at| word.tail(at + 1)));
        for file in uploads.chain(args.values("-T|--upload-file|--post-file").cloned()).collect::<Vec<_>>() {
            let content = self.read(&self.with_home(file));
            self.send(&content);
        }
        match args.value(output_flags) {
            Some(file) if file != "-" => self.write(file, Change::Clobber, &Stream::Download),
            None if name == "wget" || args.has("-O|--remote-name") => {
                let saved =
                    args.positionals.iter().filter_map(|url| self.path(&Word::literal(url.text.rsplit('/').next()?)));
                self.written.extend(saved.map(|path| (path, Stream::Download)).collect::<Vec<_>>());
            }
            _ => {}
        }
        Stream::Download
    }
}
