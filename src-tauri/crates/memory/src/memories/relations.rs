use std::collections::{HashSet, VecDeque};

use rusqlite::params;
use taffrail_model::{Graph, Relation, text::word};

use super::adding::checked_share;
use crate::{Error, Result, Store};

const MAX_DEPTH: usize = 3;
const MAX_NEIGHBOURHOOD: usize = 50;
const MAX_OVERVIEW: usize = 300;

impl Store {
    /// Replaces any relation from the same source to the same target.
    pub fn relate(&self, relation: &Relation) -> Result<()> {
        let (source, target) = (self.get(&relation.source_id)?.id, self.get(&relation.target_id)?.id);
        if source == target {
            return Err(Error::Invalid("a memory cannot be related to itself".to_owned()));
        }
        let weight = checked_share(relation.weight, "weight")?;
        self.execute(
            "INSERT OR REPLACE INTO relations VALUES (?, ?, ?, ?)",
            params![source, target, word(relation.relation_type), weight],
        )
        .map(drop)
    }

    pub(crate) fn relations_of(&self, id: &str) -> Result<Vec<Relation>> {
        let rows: Vec<(String, String, String, f64)> =
            self.rows("SELECT * FROM relations WHERE source_id = ?1 OR target_id = ?1", [id])?;
        let relation = |(source_id, target_id, kind, weight): (String, String, String, f64)| {
            Ok(Relation { source_id, target_id, relation_type: serde_json::from_value(kind.into())?, weight })
        };
        rows.into_iter().map(relation).collect()
    }

    pub(super) fn move_relations(&self, from: &str, to: &str) -> Result<()> {
        self.execute(
            "UPDATE OR IGNORE relations SET source_id = ?2 WHERE source_id = ?1 AND target_id != ?2",
            [from, to],
        )?;
        self.execute(
            "UPDATE OR IGNORE relations SET target_id = ?2 WHERE target_id = ?1 AND source_id != ?2",
            [from, to],
        )
        .map(drop)
    }

    /// The memories within `depth` relations of one, in either direction, nearest first.
    pub fn neighbourhood(&self, id: &str, depth: usize) -> Result<Graph> {
        let start = self.get(id)?;
        let mut queue = VecDeque::from([(start.id.clone(), 0)]);
        let mut graph = Graph { nodes: vec![start], edges: vec![] };
        while let Some((id, distance)) = queue.pop_front().filter(|(_, distance)| *distance < depth.clamp(1, MAX_DEPTH))
        {
            for relation in self.relations_of(&id)? {
                let other =
                    self.get(if relation.source_id == id { &relation.target_id } else { &relation.source_id })?;
                if graph.nodes.len() < MAX_NEIGHBOURHOOD
                    && other.forgotten_at.is_none()
                    && graph.nodes.iter().all(|node| node.id != other.id)
                {
                    queue.push_back((other.id.clone(), distance + 1));
                    graph.nodes.push(other);
                }
            }
        }
        self.with_edges(graph)
    }

    /// The newest memories that have relations or versions.
    pub fn overview_graph(&self) -> Result<Graph> {
        let connected = "WHERE forgotten_at IS NULL AND (EXISTS (SELECT 1 FROM relations WHERE source_id = m.id)
            OR EXISTS (SELECT 1 FROM relations WHERE target_id = m.id) OR lineage IN (SELECT lineage FROM memories WHERE lineage != id)) ORDER BY created_at DESC LIMIT ?";
        self.with_edges(Graph { nodes: self.select(connected, [MAX_OVERVIEW as u32])?, edges: vec![] })
    }

    fn with_edges(&self, mut graph: Graph) -> Result<Graph> {
        let ids: HashSet<&String> = graph.nodes.iter().map(|node| &node.id).collect();
        for node in &graph.nodes {
            graph.edges.extend(
                self.relations_of(&node.id)?
                    .into_iter()
                    .filter(|it| it.source_id == node.id && ids.contains(&it.target_id)),
            );
        }
        Ok(graph)
    }
}
