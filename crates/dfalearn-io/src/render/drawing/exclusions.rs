//! Marks the routes of a drawing that no case takes: those with two arrows that never occur in one case in that order.

use std::collections::BTreeSet;

use super::diagram::Diagram;
use dfalearn_core::sample::Counts;

/// Adds a note to each arrow that can follow another in `diagram`, but does so in no case. Extends the caption too.
pub(super) fn mark_exclusions(diagram: &mut Diagram, counts: &Counts) {
    let format_vertex = |index: usize| {
        let vertex = &diagram.vertices[index];
        if vertex.block.is_some() { "box".to_owned() } else { vertex.states[0].index().to_string() }
    };
    let arrows = &diagram.arrows;
    let is_excluded = |earlier: usize, later: usize| {
        let (mut first_edges, second_edges) =
            (arrows[earlier].connection.edges.iter(), &arrows[later].connection.edges);
        first_edges.all(|first| second_edges.iter().all(|second| counts.never_follows(second.0, first.0)))
    };
    // Every route with an excluded pair has an innermost one, which both searches find. Only those are marked.
    let forward = Vec::from_iter(arrows.iter().map(|arrow| [arrow.source, arrow.target]));
    let backward = Vec::from_iter(forward.iter().map(|&[source, target]| [target, source]));
    let list_names = |later: usize| {
        let mut indices = find_nearest_arrows(&backward, later, &|earlier| is_excluded(earlier, later));
        indices.retain(|&earlier| {
            find_nearest_arrows(&forward, earlier, &|other| is_excluded(earlier, other)).contains(&later)
        });
        Vec::from_iter(indices.into_iter().map(|index| forward[index].map(format_vertex).join("→")))
    };
    // With more arrows than ranked transitions, most pairs would be unknown.
    let is_searched = arrows.len() <= counts.predecessors().len();
    let notes = Vec::from_iter((0..arrows.len()).filter(|_| is_searched).map(list_names));
    for (arrow, names) in diagram.arrows.iter_mut().zip(&notes) {
        let mut lines = names.chunks(2).map(|pair| pair.join(", "));
        if let Some(first_line) = lines.next() {
            arrow.connection.label.add_note(format!("not after {first_line}"));
            lines.for_each(|line| arrow.connection.label.add_note(format!("or {line}")));
        }
    }
    diagram.caption.push(match notes.iter().all(Vec::is_empty) {
        true => "Counts are per arrow: a route that joins several may occur in no case.".to_owned(),
        false => {
            "No case takes a route that is marked \"not after\". Other routes may occur in no case too.".to_owned()
        }
    });
}

/// Searches forwards from `arrows[start]`, stops at each arrow that `is_match`, and returns the indices of those. It
/// does not return to either end of the starting arrow.
fn find_nearest_arrows(arrows: &[[usize; 2]], start: usize, is_match: &dyn Fn(usize) -> bool) -> Vec<usize> {
    let (mut matches, mut stack, mut visited) = (Vec::new(), vec![arrows[start][1]], BTreeSet::new());
    while let Some(vertex) = stack.pop() {
        for (index, &[source, target]) in arrows.iter().enumerate() {
            if source != vertex || arrows[start].contains(&target) {
                continue;
            } else if is_match(index) {
                matches.push(index);
            } else if visited.insert(target) {
                stack.push(target);
            }
        }
    }
    matches
}
