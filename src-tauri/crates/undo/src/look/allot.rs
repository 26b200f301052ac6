//! Which files get a share of the cap, when not all fit.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use crate::tree::Entry;

/// A file that would like to be saved, and what it costs.
pub(super) type Claim = (PathBuf, u64);

pub(super) fn claim((path, entry): (PathBuf, &Entry)) -> Option<Claim> {
    entry.state.file().map(|_| (path, entry.cost()))
}

/// Shares `budget` fairly at every level. In each folder, its own files and each of its subfolders get an equal
/// share, and what the small ones leave goes to the large. No folder can therefore crowd out another.
///
/// Gives the files that get nothing, and what is left of the budget.
pub(super) fn allot(mut claims: Vec<Claim>, budget: u64) -> (Vec<PathBuf>, u64) {
    claims.sort();
    let mut refused = vec![];
    let used = share(&claims, 0, budget, &mut refused);
    (refused, budget - used)
}

/// What exists nowhere else comes first, except that a tenth of the budget is open to what git has a copy of.
/// Gives the files that get nothing.
pub(super) fn allot_in_turn(originals: Vec<Claim>, mut copies: Vec<Claim>, budget: u64) -> Vec<PathBuf> {
    let (waiting, spare) = allot(copies.clone(), budget / 10);
    let (mut refused, left) = allot(originals, budget - budget / 10 + spare);
    let waiting: HashSet<PathBuf> = waiting.into_iter().collect();
    copies.retain(|(path, _)| waiting.contains(path));
    refused.extend(allot(copies, left).0);
    refused
}

fn total(claims: &[Claim]) -> u64 {
    claims.iter().map(|(_, cost)| cost).sum()
}

/// The claims are sorted, and have their first `depth` components in common.
fn share(claims: &[Claim], depth: usize, budget: u64, refused: &mut Vec<PathBuf>) -> u64 {
    if total(claims) <= budget {
        return total(claims);
    }
    let is_together = |one: &Path, other: &Path| one.components().nth(depth) == other.components().nth(depth);
    let (own, mut groups): (Vec<&[Claim]>, Vec<&[Claim]>) = claims
        .chunk_by(|one, other| is_together(&one.0, &other.0))
        .partition(|group| group[0].0.components().nth(depth + 1).is_none());
    let mut own = own.concat();
    own.sort_by_key(|(_, cost)| *cost);
    groups.extend((!own.is_empty()).then_some(&own[..]));
    groups.sort_by_cached_key(|group| total(group));
    let mut left = budget;
    for (group, remaining) in groups.iter().zip((1..=groups.len() as u64).rev()) {
        let is_own = own.first() == group.first();
        let portion = left / remaining;
        left -=
            if is_own { smallest_first(group, portion, refused) } else { share(group, depth + 1, portion, refused) };
    }
    budget - left
}

fn smallest_first(files: &[Claim], budget: u64, refused: &mut Vec<PathBuf>) -> u64 {
    let mut used = 0;
    for (path, cost) in files {
        if used + cost <= budget { used += cost } else { refused.push(path.clone()) }
    }
    used
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refused(claims: &[(&str, u64)], budget: u64) -> Vec<String> {
        let claims = claims.iter().map(|(path, cost)| (PathBuf::from(path), *cost)).collect();
        allot(claims, budget).0.iter().map(|path| path.display().to_string()).collect()
    }

    #[test]
    fn small_files_go_first_and_no_folder_crowds_out_another() {
        assert_eq!(refused(&[("/p/a", 60), ("/p/b", 5), ("/p/c", 50)], 100), ["/p/a"]);
        let data: Vec<String> = (0..100).map(|number| format!("/p/data/{number}")).collect();
        let mut claims: Vec<(&str, u64)> = data.iter().map(|path| (path.as_str(), 1)).collect();
        claims.extend([("/p/work/draft", 30), ("/p/work/film", 900)]);
        let refused = refused(&claims, 100);
        assert!(refused.contains(&"/p/work/film".to_owned()) && !refused.contains(&"/p/work/draft".to_owned()));
    }

    #[test]
    fn the_budget_is_never_exceeded() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..200 {
            let path = |random: &mut fastrand::Rng, number| {
                (0..random.usize(..4)).map(|_| random.u8(..3).to_string()).chain([format!("f{number}")]).collect()
            };
            let claims: Vec<Claim> =
                (0..random.usize(..40)).map(|number| (path(&mut random, number), 1 << random.u32(..10))).collect();
            let budget = random.u64(..3000);
            let (refused, left) = allot(claims.clone(), budget);
            let used: u64 = claims.iter().filter(|(path, _)| !refused.contains(path)).map(|(_, cost)| cost).sum();
            assert_eq!(used + left, budget);
        }
    }
}
