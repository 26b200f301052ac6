//! Packing or unpacking an archive over files that are there.

use taffrail_model::Stake;

use crate::{
    FileKind,
    args::{Args, is_option},
    effects::Change,
    walk::Walk,
    word::{Stream, Word},
    zones::Zone,
};

impl Walk<'_> {
    pub(super) fn unpack(&mut self, name: &str, words: &[Word]) {
        match name {
            "tar" | "gtar" | "bsdtar" => {
                let mut words = words.to_vec();
                // `tar xzf a.tgz` has no dash.
                words.first_mut().filter(|it| !is_option(&it.text)).into_iter().for_each(|it| it.text.insert(0, '-'));
                let args = Args::parse(&words, "-f|--file|-C|--directory|--strip-components|--exclude");
                let keeps = args.has("-k|--keep-old-files|--skip-old-files|-O|--to-stdout");
                if args.has("-x|--extract|--get") && !keeps {
                    let strip = args.value("--strip-components").and_then(|it| it.text.parse().ok());
                    self.unpack_into(args.value("-f|--file"), args.value("-C|--directory"), strip.unwrap_or(0));
                } else if let Some(archive) = args.value("-f|--file").filter(|it| args.has("-c|--create") && *it != "-")
                {
                    self.pack_into(archive);
                }
                if args.has("--remove-files") && args.has("-c|--create|-r|--append|-u|--update") {
                    self.remove_packed(&args);
                }
            }
            // Without force, none of these replaces a file.
            "gzip" | "gunzip" => {
                let args = Args::parse(words, "-S");
                for file in args.positionals.iter().filter(|_| args.has("-f|--force") && !args.has("-c|--stdout")) {
                    match file.text.strip_suffix(".gz") {
                        Some(plain) => self.edit_in_place(&Word { text: plain.to_owned(), ..*file }),
                        None => self.edit_in_place(&Word { text: format!("{}.gz", file.text), ..*file }),
                    }
                }
            }
            // Without these it asks before each file that it would replace.
            "unzip" => {
                let args = Args::parse(words, "-d|-P");
                if args.has("-o") && !args.has("-l|-t|-p|-n") {
                    let strip = if args.has("-j") { usize::MAX } else { 0 };
                    self.unpack_into(args.positionals.first(), args.value("-d"), strip);
                }
            }
            _ => {}
        }
    }

    /// Packing an archive again is routine. Any other file after `-f` is most likely the operands the wrong way round.
    fn pack_into(&mut self, archive: &Word) {
        if [".tar", ".tgz", ".tbz", ".txz", ".gz", ".zip"].iter().any(|ending| archive.text.contains(ending)) {
            self.edit_in_place(archive);
        } else {
            self.write(archive, Change::Clobber, &Stream::Unknown);
        }
    }

    /// The files live on in the archive, and are lost only with it.
    fn remove_packed(&mut self, args: &Args) {
        let piped = Word::literal("-");
        let archive = args.value("-f|--file").filter(|it| *it != "/dev/stdout").unwrap_or(&piped);
        let Some(archive) = self.path(archive) else { return };
        self.subshell(|walk| {
            if let Some(folder) = args.value("-C|--directory") {
                walk.shell.cwd = walk.path(folder);
            }
            args.positionals.iter().for_each(|source| walk.carry_off(source, &archive));
        });
    }

    fn unpack_into(&mut self, archive: Option<&Word>, folder: Option<&Word>, strip: usize) {
        let folder = folder.map_or_else(|| self.shell.cwd.clone(), |word| self.path(word));
        let Some(folder) = folder.map(|folder| self.facts.real(&folder)) else { return };
        let inside = folder.join("…");
        let is_users = folder.starts_with(&self.scene.project) || folder.starts_with(&self.scene.home);
        let is_kept = self.scene.zone(&inside) != Zone::Temp && !self.is_fresh(&folder) && !self.is_disposable(&inside);
        if self.shell.is_remote || !is_users || !is_kept || self.facts.kind(&folder).is_none() {
            return;
        }
        let shown = vec![self.scene.show(&folder)];
        let archive = archive.and_then(|word| self.path(word)).map(|path| self.facts.real(&path));
        match archive.filter(|path| self.facts.kind(path) == Some(FileKind::File) && !self.written.contains_key(path)) {
            Some(archive) => self.flag("files.unpack", shown, Some(Stake::Unpacked { archive, folder, strip })),
            // What a pipe or a download holds cannot be known.
            None => self.edit_below(folder),
        }
    }
}
