//! Calls that read memory.

use std::{cmp::Reverse, sync::Arc};

use anyhow::{Result, bail};
use taffrail_memory::search::{Bar, Query, rerank};
use taffrail_model::*;

use super::{RepositoryService, SearchService};
use crate::{
    models::ModelService,
    projects::{ProjectService, Site},
};

const DEFAULT_LIMIT: usize = 20;
const MAX_HITS: usize = 500;
const MAX_QUERY_BYTES: usize = 20_000;
const RERANKED: usize = 30;
const PROFILE_SIZE: usize = 20;

pub(crate) struct MemoryReadService {
    pub projects: Arc<ProjectService>,
    pub models: Arc<ModelService>,
    pub search: Arc<SearchService>,
    pub repository: Arc<RepositoryService>,
}

impl MemoryReadService {
    pub fn list_memories(&self, scope: &Scope, request: ListMemories) -> Result<Memories> {
        let site = self.projects.site(scope)?;
        self.repository.sync(&site)?;
        let (limit, offset) = (request.limit.unwrap_or(DEFAULT_LIMIT), request.offset.unwrap_or_default());
        let stores = self.search.memory_stores(&site, request.filter.as_ref().and_then(|filter| filter.scope));
        // The user's store is small. However its memories interleave, this much of the project's can be skipped unread.
        let mut others = Memories::default();
        for store in &stores[1..] {
            others = store.memory()?.list(&ListMemories {
                limit: Some(offset.saturating_add(limit)),
                offset: None,
                ..request.clone()
            })?;
        }
        let unread = offset.saturating_sub(others.memories.len());
        let page =
            ListMemories { limit: Some((offset - unread).saturating_add(limit)), offset: Some(unread), ..request };
        let Memories { mut memories, total } = stores[0].memory()?.list(&page)?;
        memories.extend(others.memories);
        memories.sort_by_key(|memory| Reverse(memory.created_at));
        let mut memories: Vec<Memory> = memories.into_iter().skip(offset - unread).take(limit).collect();
        self.search.mark_stale(&site, &mut memories)?;
        Ok(Memories { memories, total: total + others.total })
    }

    pub fn search_memory(&self, scope: &Scope, request: SearchMemory) -> Result<Hits> {
        if request.query.trim().is_empty() || request.query.len() > MAX_QUERY_BYTES {
            bail!("a query needs some text, and at most {MAX_QUERY_BYTES} bytes of it");
        }
        let site = self.projects.site(scope)?;
        self.repository.sync(&site)?;
        let limit = request.limit.unwrap_or(DEFAULT_LIMIT).min(MAX_HITS);
        let query = Query {
            text: &request.query,
            filter: request.filter.unwrap_or_default(),
            deep: request.deep.unwrap_or_default(),
            bar: Bar::Asked(request.strictness.unwrap_or_default()),
            limit: limit.max(RERANKED),
            current_only: request.current_only.unwrap_or_default(),
            ..Query::default()
        };
        let mut found = if request.regex == Some(true) {
            self.search_regex(&site, &query)?
        } else {
            self.search_and_rerank(&site, &query)?
        };
        found.hits.truncate(limit);
        for hit in &mut found.hits {
            if let Some((uuid, each_side)) = hit.source.uuids.first().zip(request.context.filter(|turns| *turns > 0)) {
                hit.context = site.stores.memory()?.turns_around(uuid, each_side)?;
            }
        }
        Ok(found)
    }

    fn search_and_rerank(&self, site: &Site, query: &Query) -> Result<Hits> {
        let embedder = self.search.awaited_embedder();
        let mut hits = self.search.search(site, query, embedder.as_deref())?;
        let top = hits.len().min(RERANKED);
        self.models
            .reranker()
            .iter()
            .try_for_each(|reranker| rerank(&mut hits[..top], query.text, reranker.as_ref()))?;
        Ok(Hits { hits, keywords_only: embedder.is_none() })
    }

    fn search_regex(&self, site: &Site, query: &Query) -> Result<Hits> {
        let mut hits = vec![];
        for stores in self.search.memory_stores(site, query.filter.scope) {
            hits.extend(stores.memory()?.search_regex(query)?);
        }
        hits.sort_by_key(|hit| Reverse(hit.at));
        self.search.mark_stale(site, hits.iter_mut().filter_map(|hit| hit.memory.as_mut()))?;
        Ok(Hits { hits, keywords_only: false })
    }

    pub fn get_memory(&self, scope: &Scope, GetMemory { id }: GetMemory) -> Result<MemoryDetail> {
        let site = self.projects.site(scope)?;
        let mut detail = self.search.store_of(&site, &id)?.memory()?.detail(&id)?;
        self.search.mark_stale(&site, [&mut detail.memory]).map(|()| detail)
    }

    pub fn graph(&self, scope: &Scope, GetGraph { id, depth }: GetGraph) -> Result<Graph> {
        let site = self.projects.site(scope)?;
        Ok(match id {
            Some(id) => self.search.store_of(&site, &id)?.memory()?.neighbourhood(&id, depth.unwrap_or(1))?,
            None => site.stores.memory()?.overview_graph()?,
        })
    }

    pub fn history(&self, scope: &Scope, GetHistory { query }: GetHistory) -> Result<History> {
        let site = self.projects.site(scope)?;
        let ids = match self.search.store_of(&site, &query) {
            Ok(_) => vec![query.trim().to_lowercase()],
            Err(_) => self
                .search_memory(scope, SearchMemory { query, limit: Some(3), ..SearchMemory::default() })?
                .hits
                .into_iter()
                .map(|hit| hit.id)
                .collect(),
        };
        let chains = ids.iter().map(|id| Ok(self.search.store_of(&site, id)?.memory()?.versions(id)?));
        Ok(History { chains: chains.collect::<Result<_>>()? })
    }

    pub fn profile(&self, scope: &Scope, _: GetProfile) -> Result<Profile> {
        self.search.profile_at(&self.projects.site(scope)?, PROFILE_SIZE)
    }

    pub fn health(&self, scope: &Scope, _: GetHealth) -> Result<MemoryHealth> {
        Ok(self.projects.site(scope)?.stores.memory()?.health()?)
    }

    pub fn list_recalls(&self, scope: &Scope, mut filter: ListRecalls) -> Result<Recalls> {
        filter.limit.get_or_insert(DEFAULT_LIMIT);
        Ok(Recalls { recalls: self.projects.site(scope)?.stores.memory()?.recalls(&filter)? })
    }

    pub fn list_layers(&self, scope: &Scope, _: ListLayers) -> Result<Layers> {
        Ok(Layers { layers: self.projects.site(scope)?.stores.memory()?.layers()? })
    }

    pub fn read_layer(&self, scope: &Scope, ReadLayer { layer, name }: ReadLayer) -> Result<LayerText> {
        Ok(LayerText { markdown: self.projects.site(scope)?.stores.memory()?.read_layer(layer, name.as_deref())? })
    }
}
