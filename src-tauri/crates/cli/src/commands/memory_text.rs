//! Memory's replies, for reading.

use taffrail_model::{
    text::{bytes, clip, count, one_line, word},
    *,
};

use crate::console::lines;

fn indented(text: &str) -> String {
    text.lines().map(|line| format!("  {line}")).collect::<Vec<_>>().join("\n")
}

pub fn memory(memory: &Memory) -> String {
    let marks = [
        Some(word(memory.memory_type)),
        (memory.scope == MemoryScope::User).then(|| "every project".to_owned()),
        memory.folder.as_ref().map(|folder| format!("only in {}", folder.display())),
        memory.branch.as_ref().map(|branch| format!("only on {branch}")),
        memory.set_aside.map(|it| format!("set aside: {}", word(it.reason))),
        (memory.source.author == Author::Agent).then(|| "by the agent".to_owned()),
        memory.source.agent.as_ref().map(|id| format!("in {}", taffrail_agents::by_id(id).name())),
        memory.pinned.then(|| "pinned".to_owned()),
        memory.happened.as_ref().map(|date| format!("happened {date}")),
        memory.superseded_at.map(|at| format!("superseded {}", at.date())),
        memory.stale.as_ref().map(|why| format!("stale: {why}")),
    ];
    let marks: Vec<String> =
        marks.into_iter().flatten().chain(memory.tags.iter().map(|tag| format!("#{tag}"))).collect();
    let title = memory.title.as_ref().map(|title| format!("  {title}")).unwrap_or_default();
    format!("{}  {}  {}{title}\n{}", memory.id, memory.created_at.date(), marks.join(", "), indented(&memory.text))
}

pub fn stored(stored: &Stored) -> String {
    lines(&stored.results, "", |result| match (&result.action, &result.superseded) {
        (StoreAction::Merged, _) => format!("Merged into {}, which says the same.", result.memory.id),
        (_, Some(old)) => format!("Stored as {}, which supersedes {old}.", result.memory.id),
        _ => format!("Stored as {}.", result.memory.id),
    })
}

pub fn derived(derived: &Derived) -> String {
    format!("{}\nTokens spent: {}", lines(&derived.memories, "Nothing new could be derived.", memory), derived.tokens)
}

fn turn(turn: &Turn) -> String {
    format!("    {}: {}", word(turn.speaker), clip(&one_line(&turn.text), 300))
}

pub fn hits(found: &Hits, explain: bool) -> String {
    let listed = lines(&found.hits, "Nothing was found.", |hit| {
        let said = || {
            format!(
                "{}  {}  the {} said\n{}",
                hit.id,
                hit.at.date(),
                word(hit.source.speaker.unwrap_or_default()),
                indented(&hit.text)
            )
        };
        let ScoreParts { keyword, vector, rerank, conversation, recency, importance, usage, length, .. } = hit.parts;
        let parts = format!(
            "\n  score {:.3} = keyword {keyword:.3} + vector {vector:.3} + rerank {rerank:.3} + conversation {conversation:.3} \
             + recency {recency:.3} + importance {importance:.3} + usage {usage:.3} + length {length:.3}",
            hit.score
        );
        let context: String = hit.context.iter().map(|it| format!("\n{}", turn(it))).collect();
        format!(
            "{}{}{context}",
            hit.memory.as_ref().map_or_else(said, memory),
            if explain { parts.as_str() } else { "" }
        )
    });
    if found.keywords_only { format!("{listed}\n(By keywords alone: the model is not loaded.)") } else { listed }
}

fn relation(relation: &Relation) -> String {
    format!("  {} {} {} ({:.2})", relation.source_id, word(relation.relation_type), relation.target_id, relation.weight)
}

pub fn detail(detail: &MemoryDetail) -> String {
    let Memory { source, importance, .. } = &detail.memory;
    format!(
        "{}\nBy: {}. Importance: {importance:.2}. Versions: {}.\nRelations:\n{}\nConversation:\n{}",
        memory(&detail.memory),
        word(source.author),
        detail.versions.len(),
        lines(&detail.relations, "  none", relation),
        lines(&detail.conversation, "  none", turn),
    )
}

pub fn graph(graph: &Graph) -> String {
    format!("{}\nRelations:\n{}", lines(&graph.nodes, "", memory), lines(&graph.edges, "  none", relation))
}

pub fn history(history: &History) -> String {
    lines(&history.chains, "Nothing was found.", |versions| lines(versions, "", memory) + "\n")
}

pub fn profile(profile: &Profile) -> String {
    let text = format!(
        "{}\n\nLasting:\n{}\n\nRecent:\n{}",
        profile.overview,
        lines(&profile.lasting, "  none", memory),
        lines(&profile.recent, "  none", memory)
    );
    text.trim_start().to_owned()
}

pub fn health(health: &MemoryHealth) -> String {
    let by_type: Vec<String> = health.by_type.iter().map(|(name, number)| format!("{name} {number}")).collect();
    [
        format!(
            "Memories: {} ({}). Forgotten: {}. Faded: {}.",
            health.memories,
            by_type.join(", "),
            health.forgotten,
            health.faded
        ),
        format!(
            "Conversation: {} in {}.",
            count(health.turns, "turn", "turns"),
            count(health.sessions, "session", "sessions")
        ),
        format!(
            "Vectors: {} of {} passages, by {}.",
            health.passages_with_vectors,
            health.passages,
            health.embedder.as_deref().unwrap_or("no model yet")
        ),
        format!("Recalls: {}. Size: {}.", health.recalls, bytes(health.file_bytes)),
        format!(
            "Last capture: {}.",
            health.last_capture.map_or_else(|| "never".to_owned(), |at| at.local("%Y-%m-%d %H:%M"))
        ),
    ]
    .join("\n")
}

pub fn upkeep(Upkeep { decayed, merged, patterns, expired, erased }: &Upkeep) -> String {
    format!("Decayed {decayed}, merged {merged}, expired {expired}, erased {erased}. New patterns: {patterns}.")
}

pub fn purged(verb: &str, purged: &Purged) -> String {
    let others = [
        (purged.turns, "turn", "turns"),
        (purged.receipts, "receipt", "receipts"),
        (purged.versions, "saved version of a file", "saved versions of files"),
    ];
    let others: Vec<String> = others
        .into_iter()
        .filter(|(number, ..)| *number > 0)
        .map(|(number, one, many)| count(number, one, many))
        .collect();
    let others = if others.is_empty() { String::new() } else { format!(", and its words in {}", others.join(", ")) };
    let heading = format!("{verb} {}{others}.", count(purged.memories, "memory", "memories"));
    let items = purged.items.iter().map(|item| format!("  {item}"));
    [heading].into_iter().chain(items).chain(purged.stays.clone()).collect::<Vec<_>>().join("\n")
}

pub fn recalls(recalls: &Recalls) -> String {
    lines(&recalls.recalls, "Nothing has been recalled yet.", |recall| {
        let items = lines(&recall.items, "", |item| format!("  {}: {}", item.why, clip(&one_line(&item.text), 140)));
        format!(
            "{}  {}  {} characters  session {}\n{items}",
            recall.at.local("%Y-%m-%d %H:%M"),
            word(recall.trigger),
            recall.characters,
            recall.session_id
        )
    })
}

pub fn layers(layers: &Layers) -> String {
    lines(&layers.layers, "", |entry| format!("{:<9}{} {}", word(entry.layer), entry.name, entry.title))
}

pub fn ingested(total: &Ingested) -> String {
    let unreadable = if total.unreadable_lines > 0 {
        format!(" {} unreadable.", count(total.unreadable_lines, "line was", "lines were"))
    } else {
        String::new()
    };
    format!(
        "Captured {} with {} and {}. Skipped {} already there.{unreadable}",
        count(total.rounds, "round", "rounds"),
        count(total.turns, "turn", "turns"),
        count(total.memories, "memory", "memories"),
        count(total.skipped_rounds, "round that was", "rounds that were"),
    )
}

pub fn team(team: &Team) -> String {
    let shared = format!("You share {} in {}.", count(team.shared.len(), "memory", "memories"), team.folder.display());
    let waiting = (team.waiting > 0).then(|| {
        format!("{} there for `taffrail config trust-repo`.", count(team.waiting, "other waits", "others wait"))
    });
    [shared].into_iter().chain(waiting).chain(team.problems.clone()).collect::<Vec<_>>().join("\n")
}

pub fn reviews(found: &Reviews) -> String {
    let pair = |Rivals { newer, older }: &Rivals| {
        let settle = format!("taffrail memory review {} {} --keep newer|older|both", newer.id, older.id);
        format!("newer  {}\nolder  {}\n       {settle}\n", memory(newer), memory(older))
    };
    lines(&found.reviews, "Nothing needs a review.", pair)
}
