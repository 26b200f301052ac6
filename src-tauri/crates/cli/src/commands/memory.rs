use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use indicatif::ProgressIterator;
use taffrail_model::{self, Time, *};

use super::memory_text as text;
use crate::console::{Console, lines, read_input, word};

#[derive(Subcommand)]
pub enum Command {
    /// Store a memory. A correction supersedes what it corrects
    #[command(alias = "store")]
    Add {
        #[arg(allow_hyphen_values = true)]
        text: String,
        #[command(flatten)]
        fields: Fields,
        /// Keep it for every project
        #[arg(long)]
        user: bool,
        /// Keep it for this folder alone, given from the project's root
        #[arg(long, conflicts_with = "user")]
        folder: Option<PathBuf>,
        /// Keep it for this branch alone
        #[arg(long, conflicts_with = "user")]
        branch: Option<String>,
        /// Recall it at every start, and never let it fade
        #[arg(long)]
        pin: bool,
    },
    /// Store up to 50 memories from a JSON list of {"type", "content", …}; `-` reads standard input
    AddBatch { file: PathBuf },
    /// List current memories, newest first
    List {
        #[command(flatten)]
        filter: Filter,
        #[arg(long, default_value_t = 20)]
        limit: usize,
        #[arg(long, default_value_t = 0)]
        offset: usize,
        /// List those that can still be restored instead
        #[arg(long)]
        forgotten: bool,
    },
    /// Search by keywords and meaning
    Search(Search),
    /// Show a memory with its relations, versions and source
    Get { id: String },
    /// Change a memory. New content makes a new version
    Update {
        id: String,
        #[arg(long, allow_hyphen_values = true)]
        content: Option<String>,
        #[command(flatten)]
        fields: Fields,
        /// Recall it at every start, and never let it fade
        #[arg(long, conflicts_with = "unpin")]
        pin: bool,
        /// Undo --pin
        #[arg(long)]
        unpin: bool,
        /// Limit it to this folder, given from the project's root. `.` lifts the limit
        #[arg(long)]
        folder: Option<PathBuf>,
        /// Limit it to this branch. An empty name lifts the limit
        #[arg(long)]
        branch: Option<String>,
    },
    /// Replace several memories with one
    Merge {
        #[arg(num_args = 2.., required = true)]
        ids: Vec<String>,
        /// The merged text, instead of theirs one after another
        #[arg(long)]
        content: Option<String>,
    },
    /// Hide a memory, which can be restored for 30 days, or a turn of conversation by its uuid
    #[command(alias = "delete")]
    Forget { id: String },
    /// Bring back a memory or a turn that was forgotten or set aside
    Restore { id: String },
    /// Make an earlier version of a memory current again
    Revert { id: String },
    /// List the pairs of memories that may disagree, or settle one
    Review {
        /// The newer memory of the pair
        #[arg(requires_all = ["older", "keep"])]
        newer: Option<String>,
        /// The older one
        older: Option<String>,
        /// newer, older or both
        #[arg(long, requires = "newer", value_parser = word::<Keep>)]
        keep: Option<Keep>,
    },
    /// Erase a memory, a turn or a text for good, after showing what would go
    Purge {
        /// A memory's id or a turn's uuid
        #[arg(required_unless_present = "text", conflicts_with = "text")]
        id: Option<String>,
        /// Erase this text wherever it stands, in any letter case
        #[arg(long, allow_hyphen_values = true)]
        text: Option<String>,
        /// Erase the text in every project
        #[arg(long, requires = "text")]
        all_projects: bool,
        /// Also give up the saved versions of files that hold the text, and git objects that a repository has lost
        #[arg(long, requires = "text")]
        checkpoints: bool,
        /// Only show what would go
        #[arg(long, conflicts_with = "yes")]
        dry_run: bool,
        /// Do not ask for confirmation
        #[arg(long, short)]
        yes: bool,
    },
    /// Forget this project's unpinned memories
    Clear {
        /// Only those up to this date
        #[arg(long, value_parser = Time::parse_end)]
        before: Option<Time>,
        /// Erase them for good instead, with the pinned ones and the conversations
        #[arg(long)]
        purge: bool,
        /// Do not ask for confirmation
        #[arg(long, short)]
        yes: bool,
    },
    /// Relate two memories
    Relate {
        source: String,
        target: String,
        /// relates_to, depends_on, contradicts, extends, implements or derived_from
        #[arg(value_parser = word::<RelationType>)]
        relation: RelationType,
        #[arg(long, default_value_t = Relation::default_weight())]
        weight: f64,
    },
    /// Show the memories related to one
    Graph {
        id: String,
        /// How many relations to follow, up to 3
        #[arg(long, default_value_t = 1)]
        depth: usize,
    },
    /// Show the versions of a memory, given its id or words from it
    History { query: String },
    /// Show what is lasting and what is recent
    Profile,
    /// Write a memory to .taffrail/memory, for teammates to get through git
    Share {
        id: String,
        /// Remove its file again
        #[arg(long)]
        undo: bool,
    },
    /// Show what is shared in this repository
    Team,
    /// Show the store's size and state
    Health,
    /// Run upkeep now
    Maintain,
    /// Have the language model infer facts from last week's, which spends tokens
    Derive,
    /// Show what the model was told, and why
    Recalls {
        #[arg(long)]
        session: Option<String>,
        #[arg(long, default_value_t = 20)]
        limit: usize,
    },
    /// List what `show` can print
    Layers,
    /// Print a layer as Markdown
    Show {
        /// overview, logbook, session, archive, summary or raw
        #[arg(value_parser = word::<Layer>)]
        layer: Layer,
        /// Which session or archive, instead of the latest
        name: Option<String>,
    },
    /// Replace the project overview with a Markdown file; `-` reads standard input
    SetOverview { file: PathBuf },
}

#[derive(Args)]
pub struct Fields {
    /// semantic, episodic, procedural, working, pattern or preference
    #[arg(long = "type", value_name = "TYPE", value_parser = word::<MemoryType>)]
    memory_type: Option<MemoryType>,
    /// A short heading
    #[arg(long)]
    title: Option<String>,
    /// The circumstances in which it was learned
    #[arg(long)]
    context: Option<String>,
    /// Where it comes from
    #[arg(long)]
    source: Option<String>,
    /// May be repeated
    #[arg(long = "tag", value_name = "TAG")]
    tags: Option<Vec<String>>,
    /// From 0 to 1
    #[arg(long)]
    importance: Option<f64>,
}

#[derive(Args)]
pub struct Filter {
    /// semantic, episodic, procedural, working, pattern or preference
    #[arg(long = "type", value_name = "TYPE", value_parser = word::<MemoryType>)]
    memory_type: Option<MemoryType>,
    /// project or user
    #[arg(long, value_parser = word::<MemoryScope>)]
    scope: Option<MemoryScope>,
    /// Only those with this tag
    #[arg(long)]
    tag: Option<String>,
    /// From this date on
    #[arg(long)]
    after: Option<Time>,
    /// Up to and including this date
    #[arg(long, value_parser = Time::parse_end)]
    before: Option<Time>,
    /// What was current at the end of this date
    #[arg(long, value_parser = Time::parse_end)]
    as_of: Option<Time>,
}

impl From<Filter> for MemoryFilter {
    fn from(Filter { memory_type, scope, tag, after, before, as_of }: Filter) -> Self {
        Self { memory_type, scope, tag, after, before, as_of }
    }
}

#[derive(Args)]
pub struct Search {
    #[arg(allow_hyphen_values = true)]
    query: String,
    #[command(flatten)]
    filter: Filter,
    /// Search conversations too
    #[arg(long)]
    deep: bool,
    /// Read the query as a regular expression
    #[arg(long)]
    regex: bool,
    /// Show this many turns on each side of a hit
    #[arg(long, value_name = "TURNS")]
    context: Option<usize>,
    #[arg(long, default_value_t = 10)]
    limit: usize,
    /// low, normal or high
    #[arg(long, value_parser = word::<Strictness>)]
    strictness: Option<Strictness>,
    /// Show the parts of each score
    #[arg(long)]
    explain: bool,
}

impl Command {
    pub fn run(self, console: &Console) -> Result<()> {
        // What an agent runs in its shell is its own doing.
        let agent = taffrail_agents::callers().next().map(|agent| agent.id().to_owned());
        let author = if agent.is_some() { Author::Agent } else { Author::Person };
        let store = |memories, pinned: bool| {
            let pinned = pinned && agent.is_none();
            console.report(&StoreMemories { memories, author, pinned, agent: agent.clone() }, text::stored)
        };
        let done = |verb: &'static str| move |memory: &Memory| format!("{verb} {}", text::memory(memory));
        match self {
            Self::Add {
                text: content,
                fields: Fields { memory_type, title, context, source, tags, importance },
                user,
                folder,
                branch,
                pin,
            } => {
                let (memory_type, scope) = (memory_type.unwrap_or_default(), user.then_some(MemoryScope::User));

                store(
                    vec![NewMemory {
                        memory_type,
                        content,
                        title,
                        context,
                        source,
                        tags,
                        importance,
                        scope,
                        folder,
                        branch,
                    }],
                    pin,
                )
            }
            Self::AddBatch { file } => {
                store(serde_json::from_str(&read_input(&file)?).context("that is not a JSON list of memories")?, false)
            }
            Self::List { filter, limit, offset, forgotten } => {
                let request = ListMemories {
                    filter: Some(filter.into()),
                    forgotten: Some(forgotten),
                    limit: Some(limit),
                    offset: Some(offset),
                };
                console.report(&request, |it| lines(&it.memories, "No memories.", text::memory))
            }
            Self::Search(Search { query, filter, deep, regex, context, limit, strictness, explain }) => {
                let request = SearchMemory {
                    query,
                    filter: Some(filter.into()),
                    deep: Some(deep),
                    regex: Some(regex),
                    context,
                    limit: Some(limit),
                    strictness,
                    current_only: None,
                };
                console.report(&request, |hits| text::hits(hits, explain))
            }
            Self::Get { id } => console.report(&GetMemory { id }, text::detail),
            Self::Update {
                id,
                content,
                fields: Fields { memory_type, title, context, source, tags, importance },
                pin,
                unpin,
                folder,
                branch,
            } => {
                let (pinned, author) = (((pin || unpin) && agent.is_none()).then_some(pin), Some(author));
                console.report(
                    &UpdateMemory {
                        id,
                        title,
                        content,
                        context,
                        source,
                        tags,
                        importance,
                        memory_type,
                        folder,
                        branch,
                        pinned,
                        author,
                    },
                    done("Updated"),
                )
            }
            Self::Merge { ids, content } => console.report(&MergeMemories { ids, content }, done("Merged into")),
            Self::Forget { id } => console.report(&ForgetMemory { id }, done("Forgot")),
            Self::Restore { id } => console.report(&RestoreMemory { id }, done("Restored")),
            Self::Revert { id } => console.report(&RevertMemory { id }, done("Reverted to")),
            Self::Review { newer: Some(newer_id), older: Some(older_id), keep: Some(keep) } => {
                console.report(&SettleReview { newer_id, older_id, keep }, text::reviews)
            }
            Self::Review { .. } => console.report(&ListReviews {}, text::reviews),
            Self::Purge { id, text, all_projects, checkpoints, dry_run, yes } => {
                let request =
                    Purge { id, text, all_projects: Some(all_projects), checkpoints: Some(checkpoints), dry_run: None };
                if !yes {
                    console.report(&Purge { dry_run: Some(true), ..request.clone() }, |it| {
                        text::purged("This would erase", it)
                    })?;
                }
                if dry_run {
                    return Ok(());
                }
                console.confirm(yes, "A purge cannot be undone.")?;
                console.report(&request, |purged| text::purged("Erased", purged))
            }
            Self::Clear { before, purge, yes } => {
                console.confirm(
                    yes,
                    if purge {
                        "This erases the project's memory for good."
                    } else {
                        "This forgets the project's memories."
                    },
                )?;
                console.report(&ClearMemory { before, purge }, |purged| {
                    text::purged(if purge { "Erased" } else { "Forgot" }, purged)
                })
            }
            Self::Relate { source, target, relation, weight } => console
                .report(&Relation { source_id: source, target_id: target, relation_type: relation, weight }, |_| {
                    "Related.".to_owned()
                }),
            Self::Graph { id, depth } => console.report(&GetGraph { id: Some(id), depth: Some(depth) }, text::graph),
            Self::History { query } => console.report(&GetHistory { query }, text::history),
            Self::Profile => console.report(&GetProfile {}, text::profile),
            Self::Share { id, undo } => console.report(&ShareMemory { id, shared: !undo }, text::team),
            Self::Team => console.report(&GetTeam {}, text::team),
            Self::Health => console.report(&GetHealth {}, text::health),
            Self::Maintain => console.report(&Maintain {}, text::upkeep),
            Self::Derive => console.report(&Derive {}, text::derived),
            Self::Recalls { session, limit } => console.report(
                &ListRecalls { session_id: session.map(Into::into), since: None, limit: Some(limit) },
                text::recalls,
            ),
            Self::Layers => console.report(&ListLayers {}, text::layers),
            Self::Show { layer, name } => console.report(&ReadLayer { layer, name }, |it| it.markdown.clone()),
            Self::SetOverview { file } => {
                console.report(&WriteOverview { markdown: read_input(&file)? }, |_| "The overview is saved.".to_owned())
            }
        }
    }
}

#[derive(Args)]
pub struct Ingest {
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The session that a list of messages belongs to
    #[arg(long)]
    session: Option<String>,
}

impl Ingest {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut total = Ingested::default();
        for file in self.files.iter().progress() {
            let one = console
                .client
                .call(&taffrail_model::Ingest { file: console.folder.join(file), session_id: self.session.clone() })?;
            total.rounds += one.rounds;
            total.skipped_rounds += one.skipped_rounds;
            total.turns += one.turns;
            total.memories += one.memories;
            total.unreadable_lines += one.unreadable_lines;
        }
        console.show(&total, text::ingested)
    }
}
